//! The tools' types, handler trait, catalog and dispatch table, and the error enum.

use super::source::{Entry, Object, Schema, list, members, pascal_case, referenced, text};
use super::{Problem, types};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use serde_json::Value;

/// The definitions whose types are written by hand in `contract`.
const HAND_WRITTEN: [&str; 3] = ["Address", "Hex", "Number"];

pub fn common_types(common: &Schema) -> Result<String, Problem> {
    let replacements = HAND_WRITTEN.map(|name| (name.to_owned(), format!("crate::contract::{name}")));
    let tools: Vec<_> = common.tools.iter().collect();
    types::format("common", tool_types(common, &tools, &replacements)?)
}

/// A family's own types, and the catalog and dispatch of its tools and the common ones.
pub fn family(schema: &Schema, common: &Schema) -> Result<String, Problem> {
    let existing_type = |name: &String| {
        let module = if HAND_WRITTEN.contains(&name.as_str()) { "crate::contract" } else { "crate::contract::wire" };
        (name.clone(), format!("{module}::{name}"))
    };
    let replacements: Vec<_> = common.definitions.keys().map(existing_type).collect();
    let is_own = |tool: &&Entry| tool.file.starts_with(&format!("{}/", schema.family));
    let types = tool_types(schema, &schema.tools.iter().filter(is_own).collect::<Vec<_>>(), &replacements)?;
    let inputs: Vec<_> = schema.tools.iter().map(input_type).collect();
    let names = schema.tools.iter().map(|tool| schema.full_name(tool));
    let specs = schema.tools.iter().map(|tool| spec(schema, tool));
    let family = &schema.family;
    let prefix = format!("{family}_");
    let common_errors = schema.raised_errors().filter(|(_, error)| error["common"] == true).map(|(name, _)| name);
    let (old, new): (Vec<_>, Vec<_>) =
        schema.renamed_errors().into_iter().map(|(old, new)| (variant(old), variant(new))).unzip();
    let server = schema.server.to_string();
    let source = quote! {
        pub use crate::contract::wire::*;
        #types

        pub static CATALOG: crate::contract::Catalog = crate::contract::Catalog {
            family: #family,
            prefix: #prefix,
            tools: &[#(#specs),*],
            common_errors: &[#(#common_errors),*],
            renamed_errors: &[#((crate::error::Code::#old, crate::error::Code::#new)),*],
            server_json: #server,
            server: ::std::sync::OnceLock::new(),
        };

        // One bound for each tool, so that the compiler names the tool that has no handler.
        pub fn dispatch<H: #(crate::contract::Handle<#inputs>)+*>(
            handlers: &H,
            call: &crate::call::Call,
            tool: &str,
            arguments: ::serde_json::Value,
        ) -> Option<crate::error::Result<::serde_json::Value>> {
            match tool {
                #(#names => Some(crate::contract::run::<#inputs, H>(handlers, call, arguments)),)*
                _ => None,
            }
        }
    };
    types::format(&schema.family, source)
}

fn input_type(tool: &Entry) -> Ident {
    format_ident!("{}Args", tool.tool_type())
}

/// The types of the schema's definitions and of these tools' arguments.
fn tool_types(schema: &Schema, tools: &[&Entry], replacements: &[(String, String)]) -> Result<TokenStream, Problem> {
    let mut definitions: Object = schema.definitions.clone();
    for tool in tools {
        let name = input_type(tool).to_string();
        if definitions.insert(name.clone(), tool.body["input"].clone()).is_some() {
            return Err(Problem::new(&tool.file, "/input", "unique-type", format!("{name} is already defined")));
        }
    }
    let types = types::rust(&schema.family, &definitions, replacements)?;
    let implementations = tools.iter().map(|tool| arguments_trait(tool));
    Ok(quote!(#types #(#implementations)*))
}

fn arguments_trait(tool: &Entry) -> TokenStream {
    let input = input_type(tool);
    let shared = tool.body["output"].get("$ref").map(|target| referenced(target).to_owned());
    let output = format_ident!("{}", shared.unwrap_or(format!("{}Output", tool.tool_type())));
    let name = &tool.name;
    let check = tool.body["input"].get("x-needs").map(|_| {
        quote!(
            fn check(&self) -> Result<(), crate::contract::Missing> {
                self.request().map(drop)
            }
        )
    });
    quote!(impl crate::contract::Arguments for #input { type Output = #output; const TOOL: &str = #name; #check })
}

fn spec(schema: &Schema, tool: &Entry) -> TokenStream {
    let effect = |name: &Value| format_ident!("{}", pascal_case(text(name)));
    let body = &tool.body;
    let name = schema.full_name(tool);
    let description = text(&body["description"]).trim();
    let toolset = text(&body["toolset"]);
    let is_listed = body["listed"] != false;
    let usual = effect(&body["effect"]);
    let (actions, effects): (Vec<_>, Vec<_>) =
        members(&body["effect_by_action"]).into_iter().map(|(action, name)| (action, effect(&name))).unzip();
    let never_refused = list(&body["never_refused"]).iter().map(text);
    let errors = list(&body["errors"]).iter().map(text);
    let strict_input = schema.inlined(&body["input"]).to_string();
    let input = schema.published_input(tool).to_string();
    let output = schema.published_output(tool).to_string();
    let example = body["examples"][0].to_string();
    quote! {
        crate::contract::Spec {
            name: #name,
            description: #description,
            toolset: #toolset,
            is_listed: #is_listed,
            effect: crate::contract::Effect::#usual,
            effect_by_action: &[#((#actions, crate::contract::Effect::#effects)),*],
            never_refused: &[#(#never_refused),*],
            errors: &[#(#errors),*],
            example: #example,
            strict_input: #strict_input,
            input: #input,
            output: #output,
        }
    }
}

fn variant(code: &str) -> Ident {
    format_ident!("{}", pascal_case(&code.to_lowercase()))
}

/// Those of all families.
pub fn error_codes(errors: &Object) -> Result<String, Problem> {
    let names: Vec<_> = errors.keys().collect();
    let variants: Vec<_> = names.iter().map(|name| variant(name)).collect();
    let meanings = errors.values().map(|error| text(&error["meaning"]));
    let next_steps = errors.values().map(|error| text(&error["next"]));
    let source = quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { #(#[doc = #meanings] #variants),* }

        impl Code {
            pub fn name(self) -> &'static str { match self { #(Self::#variants => #names),* } }
            fn named(name: &str) -> Option<Self> { match name { #(#names => Some(Self::#variants),)* _ => None } }
            fn next_step(self) -> &'static str { match self { #(Self::#variants => #next_steps),* } }
        }
    };
    types::format("common/errors.yaml", source)
}

//! The tools' types, handler trait, catalog and dispatch table, and the error enum.

use super::source::{Entry, Schema, list, members, pascal_case, referenced, text};
use super::{Problem, types};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};

pub fn rust(schema: &Schema) -> Result<String, Problem> {
    let mut definitions = schema.definitions.clone();
    let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
    for tool in &schema.tools {
        let name = tool.tool_type();
        if definitions.insert(format!("{name}Args"), tool.body["input"].clone()).is_some() {
            return Err(Problem::new(&tool.file, "/input", "unique-type", format!("{name}Args is already defined")));
        }
        inputs.push(format_ident!("{name}Args"));
        let shared = tool.body["output"].get("$ref").map(|target| referenced(target).to_owned());
        outputs.push(format_ident!("{}", shared.unwrap_or(format!("{name}Output"))));
    }
    let replacements = [("Address", "crate::contract::Address"), ("Hex", "crate::contract::Hex")];
    let types = types::rust("tools", &definitions, &replacements)?;
    let names: Vec<_> = schema.tools.iter().map(|tool| &tool.name).collect();
    let specs = schema.tools.iter().map(|tool| spec(schema, tool));
    let source = quote! {
        #types
        #(impl super::Arguments for #inputs { type Output = #outputs; })*

        /// Holds only for a type that handles every tool.
        pub trait Handlers: #(super::Handle<#inputs>)+* {}
        impl<H: #(super::Handle<#inputs>)+*> Handlers for H {}

        pub static TOOLS: &[super::Spec] = &[#(#specs),*];

        pub fn dispatch<H: Handlers>(
            handlers: &H,
            call: &crate::call::Call,
            tool: &str,
            arguments: ::serde_json::Value,
        ) -> Option<crate::error::Result<::serde_json::Value>> {
            match tool {
                #(#names => Some(super::run::<#inputs, H>(handlers, call, arguments)),)*
                _ => None,
            }
        }
    };
    types::format("tools", source)
}

fn spec(schema: &Schema, tool: &Entry) -> TokenStream {
    let effect = |name: &serde_json::Value| format_ident!("{}", pascal_case(text(name)));
    let (name, body) = (&tool.name, &tool.body);
    let (description, toolset, usual) =
        (text(&body["description"]).trim(), text(&body["toolset"]), effect(&body["effect"]));
    let (actions, effects): (Vec<_>, Vec<_>) =
        members(&body["effect_by_action"]).into_iter().map(|(action, name)| (action, effect(&name))).unzip();
    let never_refused = list(&body["never_refused"]).iter().map(text);
    let errors = list(&body["errors"]).iter().map(text);
    let strict_input = schema.inlined(&body["input"]).to_string();
    let (input, output) = (schema.published_input(tool).to_string(), schema.published_output(tool).to_string());
    let example = body["examples"][0].to_string();
    quote! {
        super::Spec {
            name: #name,
            description: #description,
            toolset: #toolset,
            effect: super::Effect::#usual,
            effect_by_action: &[#((#actions, super::Effect::#effects)),*],
            never_refused: &[#(#never_refused),*],
            errors: &[#(#errors),*],
            example: #example,
            strict_input: #strict_input,
            input: #input,
            output: #output,
        }
    }
}

pub fn error_codes(schema: &Schema) -> Result<String, Problem> {
    let names: Vec<_> = schema.errors.keys().collect();
    let variants: Vec<_> = names.iter().map(|name| format_ident!("{}", pascal_case(&name.to_lowercase()))).collect();
    let meanings = schema.errors.values().map(|error| text(&error["meaning"]));
    let next_steps = schema.errors.values().map(|error| text(&error["next"]));
    let common = schema.errors.iter().filter(|(_, error)| error["common"] == true).map(|(name, _)| name);
    let source = quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Code { #(#[doc = #meanings] #variants),* }

        impl Code {
            /// The codes that any tool may raise.
            pub const COMMON: &[&str] = &[#(#common),*];
            pub fn name(self) -> &'static str { match self { #(Self::#variants => #names),* } }
            fn named(name: &str) -> Option<Self> { match name { #(#names => Some(Self::#variants),)* _ => None } }
            fn next_step(self) -> &'static str { match self { #(Self::#variants => #next_steps),* } }
        }
    };
    types::format("errors.yaml", source)
}

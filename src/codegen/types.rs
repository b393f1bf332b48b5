//! Rust types for JSON Schemas, by way of typify.

use super::Problem;
use super::needs::Needs;
use super::source::{Object, children, list, members, rewrite, text};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_json::{Value, json};
use std::collections::HashSet;
use syn::{Item, parse_quote};
use typify::{TypeSpace, TypeSpaceSettings};

/// One type for each definition. `replacements` pairs a definition with the existing type that stands for it.
pub fn rust(file: &str, definitions: &Object, replacements: &[(String, String)]) -> Result<TokenStream, Problem> {
    let failed = |error: &dyn std::fmt::Display| Problem::new(file, "", "typify", error);
    let mut settings = TypeSpaceSettings::default();
    settings.with_map_type("::std::collections::BTreeMap");
    for (name, path) in replacements {
        settings.with_replacement(name, path, std::iter::empty());
    }
    let mut shapes: Object = definitions.iter().map(|(name, definition)| (name.clone(), shape(definition))).collect();
    // An echoed field has the very type of its argument, which typify can only be told through a definition.
    let fields = definitions.values().flat_map(children);
    for echoed in fields.filter_map(|(_, field)| field["x-type"].as_str()) {
        shapes.insert(format!("Echo{echoed}"), json!({"type": "string"}));
        settings.with_replacement(format!("Echo{echoed}"), echoed, std::iter::empty());
    }
    let mut parsed = Vec::new();
    for (name, shape) in shapes {
        let schema: schemars::schema::Schema = serde_json::from_value(shape).map_err(|error| failed(&error))?;
        parsed.push((name, schema));
    }
    let mut space = TypeSpace::new(&settings);
    space.add_ref_types(parsed).map_err(|error| failed(&error))?;
    let mut source: syn::File = syn::parse2(space.to_token_stream()).map_err(|error| failed(&error))?;
    derive_defaults(&mut source.items);
    let requests = source.items.iter().filter_map(|item| {
        let Item::Struct(item) = item else { return None };
        Some(Needs::of(definitions.get(&item.ident.to_string())?)?.rust(item))
    });
    Ok(quote!(#source #(#requests)*))
}

pub fn format(file: &str, tokens: TokenStream) -> Result<String, Problem> {
    syn::parse2(tokens).map(|source| prettyplease::unparse(&source)).map_err(|e| Problem::new(file, "", "rust", e))
}

/// Bounds are the validator's job; left in, they would become newtypes. A real union is a JSON value.
fn shape(definition: &Value) -> Value {
    rewrite(definition, &|node| {
        node.retain(|key, _| !matches!(key.as_str(), "minimum" | "maximum" | "maxLength" | "maxItems" | "pattern"));
        if node.contains_key("x-tell-absence") {
            node.shift_remove("default");
        }
        if node.get("anyOf").map(list).is_some_and(|any| any.len() != 2 || any[1]["type"] != "null") {
            node.clear();
        }
        if let Some(echoed) = node.get("x-type").map(text) {
            *node = members(&json!({"$ref": format!("#/$defs/Echo{echoed}")}));
        }
    })
}

/// Lets a handler write only the fields that its action fills in.
fn derive_defaults(items: &mut [Item]) {
    let has_default: HashSet<String> = items
        .iter()
        .filter_map(|item| if let Item::Impl(block) = item { Some(block.to_token_stream().to_string()) } else { None })
        .filter_map(|block| Some(block.split_once("Default for ")?.1.split(' ').next()?.to_owned()))
        .collect();
    let lacks = |name: &syn::Ident, attributes: &[syn::Attribute]| {
        let derives = |attribute: &syn::Attribute| {
            attribute.path().is_ident("derive") && attribute.to_token_stream().to_string().contains("Default")
        };
        !has_default.contains(&name.to_string()) && !attributes.iter().any(derives)
    };
    for item in items {
        match item {
            Item::Struct(it) if lacks(&it.ident, &it.attrs) => it.attrs.push(parse_quote!(#[derive(Default)])),
            Item::Enum(it) if lacks(&it.ident, &it.attrs) => {
                it.attrs.push(parse_quote!(#[derive(Default)]));
                it.variants[0].attrs.push(parse_quote!(#[default]));
            }
            _ => {}
        }
    }
}

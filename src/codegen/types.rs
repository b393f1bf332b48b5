//! Rust types for JSON Schemas, by way of typify.

use super::Problem;
use super::source::{Object, list, rewrite};
use proc_macro2::TokenStream;
use quote::ToTokens;
use serde_json::Value;
use std::collections::HashSet;
use syn::{Item, parse_quote};
use typify::{TypeSpace, TypeSpaceSettings};

/// One type for each definition. `replacements` pairs a definition with the hand-written type that stands for it.
pub fn rust(file: &str, definitions: &Object, replacements: &[(&str, &str)]) -> Result<TokenStream, Problem> {
    let failed = |error: &dyn std::fmt::Display| Problem::new(file, "", "typify", error);
    let mut settings = TypeSpaceSettings::default();
    settings.with_map_type("::std::collections::BTreeMap");
    for (name, path) in replacements {
        settings.with_replacement(name, path, std::iter::empty());
    }
    let mut parsed = Vec::new();
    for (name, definition) in definitions {
        let schema: schemars::schema::Schema = serde_json::from_value(shape(definition)).map_err(|e| failed(&e))?;
        parsed.push((name, schema));
    }
    let mut space = TypeSpace::new(&settings);
    space.add_ref_types(parsed).map_err(|error| failed(&error))?;
    let mut source: syn::File = syn::parse2(space.to_token_stream()).map_err(|error| failed(&error))?;
    derive_defaults(&mut source.items);
    Ok(source.into_token_stream())
}

pub fn format(file: &str, tokens: TokenStream) -> Result<String, Problem> {
    syn::parse2(tokens).map(|source| prettyplease::unparse(&source)).map_err(|e| Problem::new(file, "", "rust", e))
}

/// Bounds are the validator's job; left in, they would become newtypes. A real union is a JSON value.
fn shape(definition: &Value) -> Value {
    rewrite(definition, &|node| {
        node.retain(|key, _| !matches!(key.as_str(), "minimum" | "maximum" | "maxLength" | "maxItems" | "pattern"));
        if node.get("anyOf").map(list).is_some_and(|any| any.len() != 2 || any[1]["type"] != "null") {
            node.clear();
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

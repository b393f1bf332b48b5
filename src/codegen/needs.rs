//! `x-needs`: the arguments that each action of a tool cannot do without.
//!
//! `x-needs: {save: [name], start: [iso_path|checkpoint]}` becomes an enum with a variant for each action, which
//! holds that action's arguments unwrapped. `a|b` is met by either, and `*` stands for a tool that has no actions.

use super::source::{list, pascal_case, text};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::Value;

const ALWAYS: &str = "*";

pub struct Needs<'a> {
    object: &'a Value,
    /// The required argument with an enum, such as `action`.
    pub selector: Option<&'a str>,
}

impl<'a> Needs<'a> {
    pub fn of(object: &'a Value) -> Option<Self> {
        object.get("x-needs")?;
        let mut required = list(&object["required"]).iter().map(text);
        let selector = required.find(|name| object["properties"][name].get("enum").is_some());
        Some(Self { object, selector })
    }

    fn choices(&self) -> Vec<&'a str> {
        match self.selector {
            Some(selector) => list(&self.object["properties"][selector]["enum"]).iter().map(text).collect(),
            None => vec![ALWAYS],
        }
    }

    fn of_choice(&self, choice: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        list(&self.object["x-needs"][choice]).iter().map(text)
    }

    /// The first action or argument that `x-needs` names and the object lacks.
    pub fn unknown_name(&self) -> Option<&'a str> {
        let choices = self.choices();
        let mut named_choices = self.object["x-needs"].as_object()?.keys().map(String::as_str);
        let mut arguments = choices.iter().flat_map(|choice| self.of_choice(choice)).flat_map(|need| need.split('|'));
        let unknown_choice = named_choices.find(|choice| !choices.contains(choice));
        unknown_choice.or_else(|| arguments.find(|name| self.object["properties"].get(name).is_none()))
    }

    /// Such as "save, restore: give name".
    pub fn summary(&self) -> String {
        let mut groups: Vec<(Vec<&str>, String)> = Vec::new();
        for choice in self.choices() {
            let needs = self.of_choice(choice).collect::<Vec<_>>().join(" and ").replace('|', " or ");
            match groups.iter_mut().find(|(_, known)| *known == needs) {
                Some((choices, _)) => choices.push(choice),
                None if needs.is_empty() => {}
                None => groups.push((vec![choice], needs)),
            }
        }
        let sentences = groups.iter().map(|(choices, needs)| format!("{}: give {needs}", choices.join(", ")));
        sentences.collect::<Vec<_>>().join("; ")
    }

    /// The `request` method of the struct that was generated for the object, and the enum that it returns.
    pub fn rust(&self, item: &syn::ItemStruct) -> TokenStream {
        let name = &item.ident;
        let Some(selector) = self.selector else {
            let checks = self.alternative_checks(ALWAYS, "this tool");
            return quote!(impl #name {
                pub fn request(&self) -> Result<(), crate::contract::Missing> { #(#checks)* Ok(()) }
            });
        };
        let request = format_ident!("{}Request", name.to_string().trim_end_matches("Args"));
        let selector_field = field_name(selector);
        let selector_type = format_ident!("{name}{}", pascal_case(selector));
        let mut variants = Vec::new();
        let mut arms = Vec::new();
        for choice in self.choices() {
            let variant = format_ident!("{}", pascal_case(choice));
            let subject = format!("{selector} {choice}");
            let checks = self.alternative_checks(choice, &subject);
            let names: Vec<_> = self.of_choice(choice).filter(|need| !need.contains('|')).collect();
            let fields: Vec<_> = names.iter().map(|name| field_name(name)).collect();
            let types = fields.iter().map(|field| unwrapped_type(item, field));
            let has_fields = !fields.is_empty();
            let declared = has_fields.then(|| quote!({ #(#fields: #types),* }));
            let filled =
                has_fields.then(|| quote!({ #(#fields: crate::contract::needed(&self.#fields, #subject, #names)?),* }));
            variants.push(quote!(#variant #declared));
            arms.push(quote!(#selector_type::#variant => { #(#checks)* #request::#variant #filled }));
        }
        quote! {
            #[derive(Clone, Debug)]
            pub enum #request { #(#variants),* }

            impl #name {
                pub fn request(&self) -> Result<#request, crate::contract::Missing> {
                    Ok(match self.#selector_field { #(#arms)* })
                }
            }
        }
    }

    fn alternative_checks(&self, choice: &str, subject: &str) -> Vec<TokenStream> {
        let check = |need: &str| {
            let fields = need.split('|').map(field_name);
            quote!(if #(!crate::contract::Given::is_given(&self.#fields))&&* {
                return Err(crate::contract::Missing { subject: #subject, need: #need });
            })
        };
        self.of_choice(choice).filter(|need| need.contains('|')).map(check).collect()
    }
}

/// As typify spells it.
fn field_name(argument: &str) -> syn::Ident {
    syn::parse_str(argument).unwrap_or_else(|_| format_ident!("{argument}_"))
}

/// The `T` of a field that is an `Option<T>`.
fn unwrapped_type<'a>(item: &'a syn::ItemStruct, name: &syn::Ident) -> Option<&'a syn::GenericArgument> {
    let field = item.fields.iter().find(|field| field.ident.as_ref() == Some(name))?;
    let syn::Type::Path(path) = &field.ty else { return None };
    let syn::PathArguments::AngleBracketed(generics) = &path.path.segments.last()?.arguments else { return None };
    generics.args.first()
}

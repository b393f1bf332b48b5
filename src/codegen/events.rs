//! The typed client of an emulator: a struct for each request, reply and broadcast.

use super::source::{Schema, members, pascal_case};
use super::{Problem, types};
use quote::{format_ident, quote};
use serde_json::{Value, json};

const DEFAULT_TIMEOUT_S: u64 = 5;

pub fn rust(schema: &Schema) -> Result<String, Problem> {
    let mut definitions = schema.event_definitions.clone();
    let mut define = |name: String, fields: &Value| {
        let nothing = json!({"type": "object", "properties": {}, "additionalProperties": false});
        definitions.insert(name.clone(), if fields.is_object() { fields.clone() } else { nothing });
        format_ident!("{name}")
    };
    let mut items = Vec::new();
    for request in &schema.requests {
        let event = &request.name;
        let name = pascal_case(&request.name);
        let body = &request.body;
        let params = define(name.clone(), &body["params"]);
        if let Some(opcode) = opcode(body) {
            let fields = members(&body["params"]["properties"]).into_iter().map(|(name, _)| format_ident!("{name}"));
            items.push(quote!(impl super::Packet for #params {
                const OPCODE: u8 = #opcode;
                fn numbers(&self) -> Vec<u32> { vec![#(self.#fields),*] }
            }));
            continue;
        }
        let reply = match body.get("reply") {
            Some(fields) => {
                let reply = define(format!("{name}Reply"), fields);
                quote!(#reply)
            }
            None => quote!(::serde::de::IgnoredAny),
        };
        let timeout = body["timeout_s"].as_u64().unwrap_or(DEFAULT_TIMEOUT_S);
        let is_answered = body["answer"] != "broadcast";
        items.push(quote! {
            impl super::Request for #params {
                const EVENT: &str = #event;
                const TIMEOUT: ::std::time::Duration = ::std::time::Duration::from_secs(#timeout);
                const IS_ANSWERED: bool = #is_answered;
                type Reply = #reply;
            }
        });
    }
    let (mut signals, mut opcodes) = (Vec::new(), Vec::new());
    for broadcast in &schema.broadcasts {
        if let Some(opcode) = opcode(&broadcast.body) {
            signals.push(format_ident!("{}", pascal_case(&broadcast.name)));
            opcodes.push(opcode);
            continue;
        }
        let event = &broadcast.name;
        let fields = define(format!("{}Broadcast", pascal_case(event)), &broadcast.body["fields"]);
        items.push(quote!(impl super::Broadcast for #fields { const EVENT: &str = #event; }));
    }
    items.extend((!signals.is_empty()).then(|| quote! {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Signal { #(#signals),* }

        impl Signal {
            pub fn of(opcode: u8) -> Option<Self> { match opcode { #(#opcodes => Some(Self::#signals),)* _ => None } }
        }
    }));
    let types = types::rust(&schema.family, &definitions, &[])?;
    types::format(&schema.family, quote!(#types #(#items)*))
}

/// An event that has one travels as that letter and numbers, and not as JSON.
fn opcode(body: &Value) -> Option<u8> {
    body["opcode"].as_str()?.bytes().next()
}

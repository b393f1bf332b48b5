//! The handlers: wire types in, one call down, wire types out.

mod common;
mod dosbox;
mod ppsspp;
mod translation;

pub use common::example::Example;
pub use common::{App, Caller, Family, diagnose};
pub use dosbox::Dosbox;
pub use ppsspp::Ppsspp;
pub use translation::command_line::{BuildRequest, CheckRequest};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::Checker;
    use serde_json::{Value, json};

    #[test]
    fn every_example_means_the_same_with_a_blank_in_each_other_argument() {
        for spec in Ppsspp::catalog().tools.iter().chain(Dosbox::catalog().tools) {
            let (schema, example) = (spec.strict_input(), serde_json::from_str::<Value>(spec.example).unwrap());
            let checker = Checker::new(schema.clone()).unwrap();
            for blank in [json!(""), json!([]), Value::Null, json!(0)] {
                let (mut filled, mut expected) = (example.clone(), example.clone());
                for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                    let is_number = property["type"] == "integer" || property["type"] == "number";
                    if example.get(name).is_none() && (blank != 0 || is_number) {
                        filled[name] = blank.clone();
                    }
                }
                for arguments in [&mut filled, &mut expected] {
                    checker.normalise(arguments).unwrap();
                    checker.drop_empty_arguments(arguments);
                }
                checker.validate(&filled).unwrap_or_else(|error| panic!("{} with {blank}: {error}", spec.name));
                let has_meaning = |name: &String| blank == 0 || schema["properties"][name]["x-may-be-empty"] == true;
                filled.as_object_mut().unwrap().retain(|name, _| example.get(name).is_some() || !has_meaning(name));
                assert_eq!(filled, expected, "{}", spec.name);
            }
        }
    }
}

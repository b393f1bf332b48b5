//! Forgives what clients do to arguments, then validates them and explains a refusal.

use crate::error::{Result, excerpt, suggestion};
use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

pub struct Checker {
    schema: Value,
    validator: Validator,
}

impl Checker {
    pub fn new(schema: Value) -> Result<Self> {
        let validator =
            jsonschema::validator_for(&schema).map_err(|e| error!(ArgsInvalid, "not a JSON Schema: {e}"))?;
        Ok(Self { schema, validator })
    }

    pub fn normalise(&self, value: &mut Value) {
        normalise(&self.schema, value);
    }

    pub fn validate(&self, value: &Value) -> Result<()> {
        // An unknown name is often the typo behind a missing one, so it is reported first.
        let is_other = |e: &ValidationError| !matches!(e.kind(), ValidationErrorKind::AdditionalProperties { .. });
        match self.validator.iter_errors(value).take(8).min_by_key(is_other) {
            Some(error) => bail!(ArgsInvalid, "{}", self.explain(&error)),
            None => Ok(()),
        }
    }

    fn explain(&self, error: &ValidationError) -> String {
        let path = error.instance_path().as_str().trim_start_matches('/').replace('/', ".");
        let inside = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let location = error.schema_path().as_str();
        let node = self.schema.pointer(location.rsplit_once('/').map_or("", |(node, _)| node)).unwrap_or(&Value::Null);
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let known: Vec<&str> =
                    node["properties"].as_object().into_iter().flatten().map(|(k, _)| &**k).collect();
                let typed = excerpt(unexpected.first().map_or("", String::as_str), 60);
                let hint = suggestion(&typed, known.iter().copied());
                let known = if known.is_empty() { "none".into() } else { known.join(", ") };
                format!("`{}` is not an argument{hint}; the arguments are: {known}", inside(&typed))
            }
            ValidationErrorKind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                format!("`{}` is missing; it takes {}", inside(name), takes(&node["properties"][name]))
            }
            _ if path.is_empty() || node.get("type").is_none() => {
                format!("{path}: {}", excerpt(&error.to_string(), 200))
            }
            _ => {
                let hint = suggestion(error.instance().as_str().unwrap_or_default(), choices(node));
                format!("`{path}` takes {}, not {}{hint}", takes(node), excerpt(&error.instance().to_string(), 60))
            }
        }
    }
}

fn choices(node: &Value) -> impl Iterator<Item = &str> {
    node["enum"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn takes(node: &Value) -> String {
    if node.get("enum").is_some() {
        return format!("one of {}", choices(node).collect::<Vec<_>>().join(", "));
    }
    let kind = node["type"].as_str().unwrap_or("value");
    let article = if kind.starts_with(['a', 'i', 'o']) { "an" } else { "a" };
    match (node.get("minimum"), node.get("maximum"), node.get("maxLength").or(node.get("maxItems"))) {
        (Some(least), Some(most), _) => format!("{article} {kind} from {least} to {most}"),
        (.., Some(longest)) => format!("{article} {kind} of length up to {longest}"),
        _ => format!("{article} {kind}"),
    }
}

fn normalise(schema: &Value, value: &mut Value) {
    let replacement = match (schema["type"].as_str().unwrap_or_default(), &*value) {
        ("string", Value::Number(number)) => match number.as_u64() {
            Some(address) if schema["x-integer-as-hex"] == true => Some(format!("0x{address:08X}").into()),
            _ => Some(number.to_string().into()),
        },
        ("integer" | "number", Value::String(text)) => {
            crate::bytes::parse_integer(text).map(Value::from).or_else(|| serde_json::from_str(text).ok())
        }
        ("boolean", Value::String(text)) => text.to_lowercase().parse::<bool>().ok().map(Value::from),
        ("array" | "object", Value::String(text)) => serde_json::from_str(text).ok(),
        ("integer", Value::Number(number)) if number.is_f64() => {
            number.as_f64().filter(|float| float.fract() == 0.0).map(|whole| Value::from(whole as i64))
        }
        _ => None,
    };
    if let Some(replacement) = replacement {
        *value = replacement;
    }
    match value {
        Value::Object(fields) if schema.get("properties").is_some() => {
            fields.retain(|_, field| !field.is_null());
            fields.iter_mut().for_each(|(name, field)| normalise(&schema["properties"][name], field));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| normalise(&schema["items"], item)),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::Spec;
    use serde_json::json;

    fn checked(tool: &str, mut arguments: Value) -> Result<Value, String> {
        let checker = Checker::new(Spec::named(tool).unwrap().strict_input()).unwrap();
        checker.normalise(&mut arguments);
        checker.validate(&arguments).map(|()| arguments).map_err(|error| error.cause)
    }

    #[test]
    fn stringified_values_and_nulls_are_forgiven() {
        let sent = json!({"address": 142622720, "count": "0x10", "session_id": null});
        assert_eq!(checked("ppsspp_disassemble", sent), Ok(json!({"address": "0x08804000", "count": 16})));
        let sent = json!({"steps": r#"[{"type": "wait", "frames": 2.0}]"#, "background": "True"});
        let expected = json!({"steps": [{"type": "wait", "frames": 2}], "background": true});
        assert_eq!(checked("ppsspp_batch_step", sent), Ok(expected));
    }

    #[test]
    fn a_refusal_names_the_field_what_it_takes_and_the_nearest_name() {
        for (tool, sent, expected) in [
            ("ppsspp_disassemble", json!({"adress": "0"}), "`adress` is not an argument (did you mean `address`?)"),
            ("ppsspp_wait_frames", json!({}), "`frames` is missing; it takes an integer from 0 to 216000"),
            ("ppsspp_step", json!({"action": "ovr"}), "not \"ovr\" (did you mean `over`?)"),
            (
                "ppsspp_batch_step",
                json!({"steps": [{"type": "wait", "frames": -1}]}),
                "`steps.0.frames` takes an integer",
            ),
        ] {
            let cause = checked(tool, sent).unwrap_err();
            assert!(cause.contains(expected), "{cause}");
        }
    }
}

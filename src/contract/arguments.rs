//! Forgives what clients do to arguments, then validates them and explains a refusal.

use super::surface::entries;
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

    pub fn normalise(&self, value: &mut Value) -> Result<()> {
        normalise(&self.schema, value)
    }

    /// Models fill the arguments that they do not mean with `""`, `[]` or 0.
    pub fn drop_empty_arguments(&self, value: &mut Value) {
        drop_empty_arguments(&self.schema, value);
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

fn drop_empty_arguments(schema: &Value, value: &mut Value) {
    match value {
        Value::Object(fields) if schema.get("properties").is_some() => {
            fields.retain(|name, field| {
                let property = &schema["properties"][name];
                let excludes_zero = property["minimum"].as_f64().is_some_and(|least| least > 0.0)
                    || property["exclusiveMinimum"].as_f64().is_some_and(|bound| bound >= 0.0)
                    || property["enum"].as_array().is_some_and(|choices| !choices.contains(field));
                let is_empty = *field == ""
                    || field.as_array().is_some_and(Vec::is_empty)
                    || field.as_f64() == Some(0.0) && excludes_zero;
                let is_required = entries(&schema["required"]).any(|required| required == name);
                !is_empty || is_required || property.is_null() || *field == "" && property["x-may-be-empty"] == true
            });
            for (name, field) in fields {
                drop_empty_arguments(&schema["properties"][name], field);
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| drop_empty_arguments(&schema["items"], item)),
        _ => {}
    }
}

fn normalise(schema: &Value, value: &mut Value) -> Result<()> {
    if let Some(text) = value.as_str().filter(|_| schema["type"].as_str().is_some_and(|kind| kind != "string")) {
        super::json::check_size(text.as_bytes())?;
    }
    let replacement = match (schema["type"].as_str().unwrap_or_default(), &*value) {
        ("string", Value::Number(number)) => match number.as_u64() {
            Some(address) if schema["x-integer-as-hex"] == true => Some(format!("0x{address:08X}").into()),
            _ => Some(number.to_string().into()),
        },
        ("string", Value::Null) => schema.get("x-null-as").cloned(),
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
            fields.iter_mut().try_for_each(|(name, field)| normalise(&schema["properties"][name], field))
        }
        Value::Array(items) => items.iter_mut().try_for_each(|item| normalise(&schema["items"], item)),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn checked(mut arguments: Value) -> Result<Value, String> {
        let frames = json!({"type": "integer", "minimum": 0, "maximum": 600});
        let properties = json!({
            "address": {"type": "string", "x-integer-as-hex": true},
            "action": {"type": "string", "enum": ["into", "over"]},
            "comment": {"type": "string", "x-may-be-empty": true},
            "background": {"type": "boolean"},
            "frames": frames,
            "steps": {"type": "array", "items": {"type": "object", "properties": {"frames": frames}}},
        });
        let schema =
            json!({"type": "object", "required": ["frames"], "properties": properties, "additionalProperties": false});
        let checker = Checker::new(schema).unwrap();
        checker.normalise(&mut arguments).unwrap();
        checker.drop_empty_arguments(&mut arguments);
        checker.validate(&arguments).map(|()| arguments).map_err(|error| error.cause)
    }

    #[test]
    fn stringified_values_and_nulls_are_forgiven() {
        let sent = json!({"address": 142622720, "frames": "0x10", "action": null});
        assert_eq!(checked(sent), Ok(json!({"address": "0x08804000", "frames": 16})));
        let sent = json!({"frames": 1, "steps": r#"[{"frames": 2.0}]"#, "background": "True"});
        assert_eq!(checked(sent), Ok(json!({"frames": 1, "steps": [{"frames": 2}], "background": true})));
    }

    #[test]
    fn an_empty_argument_is_absent_unless_it_is_required_or_means_something() {
        let sent = json!({"frames": 1, "address": "", "action": [], "comment": "", "steps": [{"frames": ""}]});
        assert_eq!(checked(sent), Ok(json!({"frames": 1, "comment": "", "steps": [{}]})));
        assert!(checked(json!({"frames": ""})).unwrap_err().contains("`frames` takes an integer"));
    }

    #[test]
    fn a_refusal_names_the_field_what_it_takes_and_the_nearest_name() {
        for (sent, expected) in [
            (json!({"adress": "0"}), "`adress` is not an argument (did you mean `address`?)"),
            (json!({}), "`frames` is missing; it takes an integer from 0 to 600"),
            (json!({"frames": 1, "action": "ovr"}), "not \"ovr\" (did you mean `over`?)"),
            (json!({"frames": 1, "steps": [{"frames": -1}]}), "`steps.0.frames` takes an integer"),
        ] {
            let cause = checked(sent).unwrap_err();
            assert!(cause.contains(expected), "{cause}");
        }
    }
}

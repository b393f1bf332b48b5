//! One operand of an instruction, as a description spells it.

use super::one;
use crate::media::field::{Field, Number};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(super) enum Operand {
    Skip(u64),
    /// Up to the end that the instruction's `size` gave.
    Rest,
    /// Who says the text of this instruction or, if it has none, of those that follow. A name if it is no number.
    Speaker(Option<Field>),
    Text {
        length: Option<Field>,
        unit: u8,
        is_terminated: bool,
        align: u16,
    },
    Distance {
        field: Field,
        purpose: Purpose,
        from: Origin,
        scale: u16,
    },
    Repeat {
        count: Number,
        each: Vec<Operand>,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Jump,
    String,
    Size,
    /// Any other place in the file.
    Offset,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Origin {
    File,
    Start,
    Instruction,
    Field,
    AfterField,
    Next,
    #[serde(untagged)]
    At(Number),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Spelled {
    text: Option<Field>,
    jump: Option<Field>,
    string: Option<Field>,
    size: Option<Field>,
    offset: Option<Field>,
    repeat: Option<Number>,
    #[serde(default)]
    each: Vec<Operand>,
    from: Option<Origin>,
    #[serde(default = "one")]
    scale: u16,
    #[serde(default = "one")]
    unit: u8,
    #[serde(default = "one")]
    align: u16,
    #[serde(default)]
    terminated: bool,
}

impl TryFrom<Value> for Operand {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let terminated = |align| Self::Text { length: None, unit: 1, is_terminated: true, align };
        match &value {
            Value::String(word) if word == "text" => return Ok(terminated(1)),
            Value::String(word) if word == "rest" => return Ok(Self::Rest),
            Value::String(word) if word == "speaker" => return Ok(Self::Speaker(None)),
            Value::String(kind) => return Ok(Self::Skip(Field::try_from(kind.clone())?.size.into())),
            Value::Number(size) => {
                return size.as_u64().map(Self::Skip).ok_or_else(|| format!("{size} is no number of bytes"));
            }
            _ if value["text"] == "terminated" => {
                return Ok(terminated(value["align"].as_u64().unwrap_or(1).clamp(1, 2048) as u16));
            }
            _ if value["speaker"].is_string() => {
                return Ok(Self::Speaker(Some(
                    Field::deserialize(&value["speaker"]).map_err(|error| error.to_string())?,
                )));
            }
            _ => {}
        }
        let it = Spelled::deserialize(&value).map_err(|error| error.to_string())?;
        let distances = [
            (it.jump, Purpose::Jump),
            (it.string, Purpose::String),
            (it.size, Purpose::Size),
            (it.offset, Purpose::Offset),
        ];
        let distances: Vec<_> = distances.into_iter().filter_map(|(field, purpose)| Some((field?, purpose))).collect();
        match (it.text, it.repeat, &distances[..]) {
            (Some(_), None, []) => {
                Ok(Self::Text { length: it.text, unit: it.unit, is_terminated: it.terminated, align: it.align })
            }
            (None, Some(count), []) if !it.each.is_empty() => Ok(Self::Repeat { count, each: it.each }),
            (None, None, &[(field, purpose)]) => {
                let usual = if purpose == Purpose::Size { Origin::Instruction } else { Origin::File };
                Ok(Self::Distance { field, purpose, from: it.from.unwrap_or(usual), scale: it.scale })
            }
            _ => Err(format!("{value} must have one of text, jump, string, size, offset, or repeat with each")),
        }
    }
}

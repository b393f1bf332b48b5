//! The limit on how much one request may hold. A parsed value takes some fifty times the bytes of its text.

use crate::error::Result;

const MOST_VALUES: usize = 250_000;

/// Refuses JSON text with too many values, before any memory is spent on them.
pub fn check_size(text: &[u8]) -> Result<()> {
    if text.len() <= MOST_VALUES {
        return Ok(());
    }
    let mut values = 0;
    let mut is_in_string = false;
    let mut bytes = text.iter();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_in_string = !is_in_string,
            b',' | b'[' | b'{' if !is_in_string => values += 1,
            _ => {}
        }
    }
    if values > MOST_VALUES {
        return Err(error!(ArgsInvalid, "the request holds more than {MOST_VALUES} values").then("Send it in parts."));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_count_only_outside_strings() {
        let commas = ",".repeat(MOST_VALUES + 1);
        assert!(check_size(format!(r#"["\"{commas}"]"#).as_bytes()).is_ok());
        assert!(check_size(format!(r#"["\\"{commas}]"#).as_bytes()).is_err());
    }
}

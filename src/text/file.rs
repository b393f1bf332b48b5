//! Text files as editors save them.

use crate::error::Result;
use encoding_rs::{Encoding, SHIFT_JIS, UTF_8};

/// UTF-8, or what a byte order mark names. Any other file is in the `usual` encoding, if the project has one.
/// Lines come back ending in `\n`.
pub fn decode(name: &str, bytes: &[u8], usual: impl FnOnce() -> Result<Option<&'static Encoding>>) -> Result<String> {
    const ADVICE: &str = "Save it as UTF-8, or name its encoding as `text_encoding` in project.yaml.";
    let read = |encoding: &'static Encoding| {
        let (text, _, has_errors) = encoding.decode(bytes);
        // No text has a zero, but UTF-16 without its mark reads as UTF-8 that does.
        (!has_errors && !text.contains('\0')).then_some(text)
    };
    let text = match read(UTF_8) {
        Some(text) => Some(text),
        None => match usual()? {
            Some(usual) => read(usual),
            // This field's tables have always been saved so.
            None => read(SHIFT_JIS).inspect(|_| {
                crate::call::notice(format!("{name} is not UTF-8, and was read as Shift-JIS. {ADVICE}"));
            }),
        },
    };
    let Some(text) = text else {
        let readable = UTF_8.decode(bytes).0;
        let line = readable.split(['\u{FFFD}', '\0']).next().unwrap_or_default().matches('\n').count() + 1;
        let hint =
            if readable.contains('\0') { ": it has zero bytes, as UTF-16 with no byte order mark does" } else { "" };
        return Err(error!(ConfigInvalid, "{name} line {line} is not UTF-8 text{hint}").then(ADVICE));
    };
    Ok(text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}').replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::{Call, FOREGROUND};
    use encoding_rs::{GBK, UTF_16LE, WINDOWS_1252};

    fn read(bytes: &[u8], usual: Option<&'static Encoding>) -> (Result<String, String>, String) {
        let call = Call::new(FOREGROUND);
        (call.run(|| decode("t", bytes, || Ok(usual))).map_err(|error| error.cause), call.notices().concat())
    }

    #[test]
    fn a_mark_or_the_setting_names_the_encoding_and_utf8_needs_neither() {
        let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<_>>();
        for (saved, usual) in [
            ("01=é\n".into(), Some(GBK)),
            ("\u{FEFF}01=é\r\n".into(), None),
            (utf16("\u{FEFF}01=é\r\n", u16::to_le_bytes), Some(GBK)),
            (utf16("\u{FEFF}01=é\r", u16::to_be_bytes), None),
            (utf16("01=é\n", u16::to_le_bytes), Some(UTF_16LE)),
            (b"01=\xE9\r\n".into(), Some(WINDOWS_1252)),
            (b"01=\xA8\xA6\n\x1A".into(), Some(GBK)),
        ] {
            assert_eq!(read(&saved, usual), (Ok("01=é\n".into()), String::new()));
        }
    }

    #[test]
    fn shift_jis_is_read_with_a_notice_and_nothing_else_is_guessed() {
        let (text, notice) = read(b"01=\x82\xA0", None);
        assert!(text == Ok("01=あ".into()) && notice.contains("t is not UTF-8, and was read as Shift-JIS"));
        assert!(read(b"ok\n\xFF\xFF", None).0.unwrap_err().contains("line 2"));
        assert!(read(b"0\x001\0=\0A\0", None).0.unwrap_err().contains("UTF-16"));
    }
}

//! Text files as editors save them.

use crate::error::Result;
use encoding_rs::{SHIFT_JIS, UTF_8, UTF_16BE, UTF_16LE};

/// UTF-8, UTF-16 or Shift-JIS, with or without a byte order mark. Lines come back ending in `\n`.
pub fn decode(name: &str, bytes: &[u8]) -> Result<String> {
    let zeros_at = |parity| bytes.iter().skip(parity).step_by(2).filter(|byte| **byte == 0).count();
    let (candidates, body) = match encoding_rs::Encoding::for_bom(bytes) {
        Some((marked, length)) => (vec![marked], &bytes[length..]),
        None if zeros_at(1) > zeros_at(0).max(bytes.len() / 16) => (vec![UTF_16LE], bytes),
        None if zeros_at(0) > bytes.len() / 16 => (vec![UTF_16BE], bytes),
        None => (vec![UTF_8, SHIFT_JIS], bytes),
    };
    match candidates.iter().find_map(|encoding| encoding.decode_without_bom_handling_and_without_replacement(body)) {
        Some(text) => {
            Ok(text.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}').replace("\r\n", "\n").replace('\r', "\n"))
        }
        None => {
            let readable = candidates[0].decode_without_bom_handling(body).0;
            let line = readable.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count() + 1;
            Err(error!(ConfigInvalid, "{name} line {line} is not UTF-8, UTF-16 or Shift-JIS").then("Save it as UTF-8."))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_reads_alike() {
        let text = "41=A\n82A0=あ\n";
        let windows = "41=A\r\n82A0=あ\r\n";
        let little: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let marked = [
            [b"\xEF\xBB\xBF", windows.as_bytes()].concat(),
            [b"\xFF\xFE", &little[..]].concat(),
            [b"\xFE\xFF", &big[..]].concat(),
        ];
        for saved in marked.into_iter().chain([little, big, SHIFT_JIS.encode(windows).0.into(), text.into()]) {
            assert_eq!(decode("t", &saved).unwrap(), text);
        }
        assert!(decode("t", b"ok\n\xFF\xFF").unwrap_err().cause.contains("line 2"));
    }
}

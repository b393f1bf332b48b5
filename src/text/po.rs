//! The part of gettext's PO format that a dump needs.

use crate::error::{Result, excerpt};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    /// Written as `#.` lines, which PO editors keep.
    pub notes: Vec<String>,
    /// The translator's own.
    pub comments: Vec<String>,
    pub context: String,
    pub source: String,
    pub translation: String,
    /// Marked by an editor as not yet checked.
    pub is_fuzzy: bool,
    /// The source that a fuzzy translation was made for.
    pub previous: String,
}

pub fn write(messages: &[Message]) -> String {
    let quoted = |text: &str| {
        let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
        format!("\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t"))
    };
    let entry = |message: &Message| {
        let marked = message.comments.iter().map(|it| ("#", it)).chain(message.notes.iter().map(|it| ("#.", it)));
        let mut notes: String =
            marked.map(|(mark, note)| format!("{mark} {}\n", note.replace(['\n', '\r'], " "))).collect();
        notes.extend(message.is_fuzzy.then_some("#, fuzzy\n"));
        notes.extend((!message.previous.is_empty()).then(|| format!("#| msgid {}\n", quoted(&message.previous))));
        let context =
            if message.context.is_empty() { String::new() } else { format!("msgctxt {}\n", quoted(&message.context)) };
        format!("{notes}{context}msgid {}\nmsgstr {}\n", quoted(&message.source), quoted(&message.translation))
    };
    messages.iter().map(entry).collect::<Vec<_>>().join("\n")
}

pub fn parse(name: &str, source: &str) -> Result<Vec<Message>> {
    let mut messages = Vec::new();
    let mut message = Message::default();
    let mut keyword = "";
    for (line, number) in source.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty()) {
        let wrong = |why| error!(ConfigInvalid, "{name} line {number}, `{}`: {why}", excerpt(line, 40));
        if keyword == "msgstr" && !line.starts_with('"') && !line.starts_with("msgstr") {
            messages.push(std::mem::take(&mut message));
            keyword = "";
        }
        if let Some(comment) = line.strip_prefix('#') {
            if comment.starts_with('~') {
                // The comments so far were an obsolete entry's.
                message = Message::default();
            }
            message.comments.extend(comment.strip_prefix(' ').map(String::from));
            if let Some(previous) = comment.strip_prefix('|').filter(|rest| !rest.contains("msgctxt")) {
                message.previous.extend(previous.find('"').and_then(|start| unquote(&previous[start..])));
            }
            message.notes.extend(comment.strip_prefix('.').map(|note| note.trim().to_owned()));
            message.is_fuzzy |= comment.starts_with(',') && comment.contains("fuzzy");
            continue;
        }
        let (word, quoted) = line.split_at(line.find('"').ok_or_else(|| wrong("the text needs double quotes"))?);
        keyword = match (keyword, word.trim()) {
            (open, "") if !open.is_empty() => open,
            ("", next @ "msgctxt") | ("" | "msgctxt", next @ "msgid") | ("msgid", next @ "msgstr") => next,
            _ => return Err(wrong("an entry is msgctxt, msgid and msgstr, once each and in that order")),
        };
        let field = match keyword {
            "msgctxt" => &mut message.context,
            "msgid" => &mut message.source,
            _ => &mut message.translation,
        };
        *field += &unquote(quoted).ok_or_else(|| wrong("a quote or backslash is not escaped"))?;
    }
    match keyword {
        "msgstr" => messages.push(message),
        "" => {}
        _ => bail!(ConfigInvalid, "{name} ends in the middle of an entry"),
    }
    Ok(messages)
}

fn unquote(quoted: &str) -> Option<String> {
    let mut rest = quoted.strip_prefix('"')?.strip_suffix('"')?.as_bytes();
    let mut bytes = Vec::new();
    while !rest.is_empty() {
        let (byte, size) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', same @ (b'"' | b'\\'), ..] => (same, 2),
            [b'\\' | b'"', ..] | [] => return None,
            [plain, ..] => (plain, 1),
        };
        bytes.push(byte);
        rest = &rest[size..];
    }
    String::from_utf8(bytes).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_stays_text() {
        let mut random = fastrand::Rng::with_seed(11);
        let pieces = ["\"", "\\", "\n", "\r", "#", "msgid ", "あ", " ", "\\n", "\t"];
        let mut text = || (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
        let messages: Vec<_> = (0..200)
            .map(|_| Message { context: text(), source: text(), translation: text(), ..Default::default() })
            .collect();
        assert_eq!(parse("t", &write(&messages)).unwrap(), messages);
    }

    #[test]
    fn wrapped_lines_are_joined_and_a_stray_quote_is_named() {
        let parsed = parse("t", "#, fuzzy\nmsgid \"\"\n\"a\"\n\"b\"\n\nmsgstr \"c\"\n#~ msgid \"old\"\n").unwrap();
        assert_eq!(
            parsed,
            [Message { source: "ab".into(), translation: "c".into(), is_fuzzy: true, ..Default::default() }]
        );
        assert!(!parse("t", "#, fuzzy\n#~ msgid \"old\"\n\nmsgid \"a\"\nmsgstr \"b\"\n").unwrap()[0].is_fuzzy);
        assert_eq!(unquote(r#""\343\201\202!""#).unwrap(), "あ!");
        assert!(parse("t", "msgid \"a\"\nmsgstr \"say \"hi\"\"").unwrap_err().cause.contains("line 2"));
    }
}

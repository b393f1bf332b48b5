//! Lossless conversion between bytes and text.
//!
//! Bytes that are no character, or not the bytes that their character encodes to, are written `{F040}`.
//! `{}` stands for nothing, and keeps two table entries from being read as a longer one.

use super::Table;
use crate::bytes::{from_hex, to_hex};
use crate::error::Result;
use oem_cp::code_table as pages;
use std::sync::Arc;

#[derive(Clone)]
pub enum Encoding {
    Ascii,
    Utf8,
    Cp932,
    /// CP932, with Latin letters, digits and signs in their two-byte forms.
    FullWidth,
    Utf16Le,
    Utf16Be,
    EucJp,
    Gbk,
    Big5,
    /// EUC-KR, as Windows extends it.
    Cp949,
    Windows1252,
    Latin1,
    Cp437,
    Cp850,
    Cp852,
    Cp866,
    Table(Arc<Table>),
}

impl Encoding {
    pub const STANDARD: [Self; 16] = [
        Self::Ascii,
        Self::Utf8,
        Self::Cp932,
        Self::FullWidth,
        Self::Utf16Le,
        Self::Utf16Be,
        Self::EucJp,
        Self::Gbk,
        Self::Big5,
        Self::Cp949,
        Self::Windows1252,
        Self::Latin1,
        Self::Cp437,
        Self::Cp850,
        Self::Cp852,
        Self::Cp866,
    ];

    pub fn named(name: &str) -> Option<Self> {
        let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let name = plain(name);
        // A code page goes by its number after any of these.
        let page = ["cp", "codepage", "windows", "win", "ms", "ibm", "oem", "dos"].map(|it| name.strip_prefix(it));
        Some(match page.into_iter().flatten().min_by_key(|rest| rest.len()).unwrap_or(&name) {
            "usascii" => Self::Ascii,
            "65001" => Self::Utf8,
            "932" | "31j" | "shiftjis" | "sjis" | "xsjis" | "kanji" => Self::Cp932,
            "utf16" | "ucs2" | "ucs2le" => Self::Utf16Le,
            "936" | "gb2312" | "gb18030" | "euccn" => Self::Gbk,
            "950" | "big5hkscs" => Self::Big5,
            "949" | "euckr" | "uhc" | "ksc5601" | "ksc56011987" | "ksx1001" => Self::Cp949,
            "1252" => Self::Windows1252,
            "819" | "iso88591" | "l1" => Self::Latin1,
            "437" | "us" | "pc8" => Self::Cp437,
            "850" => Self::Cp850,
            "852" => Self::Cp852,
            "866" => Self::Cp866,
            _ => return Self::STANDARD.into_iter().find(|encoding| plain(encoding.name()) == name),
        })
    }

    /// For files that people save, which may be in any encoding that a browser knows.
    pub fn of_files(name: &str) -> Option<&'static encoding_rs::Encoding> {
        let known = Self::named(name);
        let label = known.as_ref().map_or(name, |it| if let Self::Latin1 = it { "latin1" } else { it.name() });
        known.as_ref().and_then(Self::legacy).or(encoding_rs::Encoding::for_label_no_replacement(label.as_bytes()))
    }

    /// A table that has the name of a later one was known by that name first.
    pub fn is_of_first_release(&self) -> bool {
        Self::STANDARD[..8].iter().any(|first| std::mem::discriminant(first) == std::mem::discriminant(self))
    }

    /// What whoever uses a table should know about it.
    pub fn doubts(&self) -> &[String] {
        if let Self::Table(table) = self { &table.doubts } else { &[] }
    }

    /// The label of a code in these bytes that looks like the end of a string, where the table marks none.
    pub fn unmarked_end(&self, bytes: &[u8]) -> Option<&str> {
        let Self::Table(table) = self else { return None };
        table.unmarked_end.as_deref().filter(|label| self.decode(bytes).trim_end_matches(label).contains(label))
    }

    /// Without the terminator that a dump by another tool has at the end of each line.
    pub fn encode_line(&self, text: &str) -> Result<Vec<u8>> {
        let mut bytes = self.encode(text)?;
        if let (Self::Table(_), (line, Some(end))) = (self, self.split_string(&bytes))
            && line.len() + end.len() == bytes.len()
        {
            bytes.truncate(line.len());
        }
        Ok(bytes)
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Ascii => "ascii",
            Self::Utf8 => "utf-8",
            Self::Cp932 => "cp932",
            Self::FullWidth => "fullwidth",
            Self::Utf16Le => "utf-16le",
            Self::Utf16Be => "utf-16be",
            Self::EucJp => "euc-jp",
            Self::Gbk => "gbk",
            Self::Big5 => "big5",
            Self::Cp949 => "cp949",
            Self::Windows1252 => "windows-1252",
            Self::Latin1 => "latin-1",
            Self::Cp437 => "cp437",
            Self::Cp850 => "cp850",
            Self::Cp852 => "cp852",
            Self::Cp866 => "cp866",
            Self::Table(table) => &table.name,
        }
    }

    pub fn unit_size(&self) -> usize {
        match self {
            Self::Utf16Le | Self::Utf16Be => 2,
            Self::Table(table) => table.base.as_ref().map_or(1, |base| base.unit_size()),
            _ => 1,
        }
    }

    /// The encoding that a sheet's entry was dumped in, going by its text for the `stored` bytes.
    pub fn as_dumped(&self, text: &str, stored: &[u8]) -> Self {
        let gives_stored = |encoding: &Self| encoding.encode(text).is_ok_and(|bytes| bytes == stored);
        let is_older = matches!(self, Self::Table(_)) && !text.is_empty() && !gives_stored(self);
        is_older.then(|| self.for_older_dumps()).flatten().filter(gives_stored).unwrap_or(self.clone())
    }

    /// `None` if dumps have always read in it as they do now.
    pub fn for_older_dumps(&self) -> Option<Self> {
        let Self::Table(table) = self else { return None };
        Some(Self::Table(table.with_bare_labels()?.into()))
    }

    /// The bytes before the terminator, and the terminator if there is one.
    pub fn split_string<'a>(&self, bytes: &'a [u8]) -> (&'a [u8], Option<&'a [u8]>) {
        let end = match self {
            Self::Table(table) => table.find_end(bytes),
            _ => {
                let size = self.unit_size();
                bytes.chunks_exact(size).position(|unit| unit.iter().all(|byte| *byte == 0)).map(|at| (at * size, size))
            }
        };
        end.map_or((bytes, None), |(at, size)| (&bytes[..at], Some(&bytes[at..at + size])))
    }

    pub fn terminator(&self) -> Vec<u8> {
        if let Self::Table(table) = self { table.terminator() } else { vec![0; self.unit_size()] }
    }

    pub fn decode(&self, bytes: &[u8]) -> String {
        let mut units = Vec::new();
        let mut rest = bytes;
        while !rest.is_empty() {
            let (text, size, arguments) = self.next_character(rest);
            let (unit, after) = rest.split_at(size.min(rest.len()));
            let (arguments, after) = after.split_at(arguments.min(after.len()));
            units.push((text, unit));
            units.extend((!arguments.is_empty()).then_some((None, arguments)));
            rest = after;
        }
        // From the end, so that each unit can be tried against the text that follows it.
        let mut reversed: Vec<String> = Vec::new();
        for (text, unit) in units.into_iter().rev() {
            let following: String = reversed.iter().rev().take(self.lookahead()).map(String::as_str).collect();
            let reads_back = |text: &str, after: &str| {
                self.next_bytes(&format!("{text}{after}")) == Some((unit.to_vec(), text.len()))
            };
            reversed.push(match text {
                Some(text) if reads_back(&text, &following) => text,
                Some(text) if reads_back(&text, "{}") && text != "{" => text + "{}",
                _ => format!("{{{}}}", to_hex(unit, "")),
            });
        }
        reversed.into_iter().rev().collect()
    }

    pub fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut missing = Vec::new();
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let (unit, length) = self.next_bytes(rest).unwrap_or_else(|| {
                missing.extend((!missing.contains(&first)).then_some(first));
                (Vec::new(), first.len_utf8())
            });
            bytes.extend(unit);
            rest = &rest[length..];
        }
        if !missing.is_empty() {
            let names: Vec<_> = missing.iter().take(100).map(|c| format!("{c:?} (U+{:04X})", u32::from(*c))).collect();
            bail!(TextUnencodable, "{} lacks {} characters: {}", self.name(), missing.len(), names.join(", "));
        }
        Ok(bytes)
    }

    fn lookahead(&self) -> usize {
        if let Self::Table(table) = self { table.longest_text } else { 0 }
    }

    fn legacy(&self) -> Option<&'static encoding_rs::Encoding> {
        match self {
            Self::Cp932 | Self::FullWidth => Some(encoding_rs::SHIFT_JIS),
            Self::EucJp => Some(encoding_rs::EUC_JP),
            Self::Gbk => Some(encoding_rs::GBK),
            Self::Big5 => Some(encoding_rs::BIG5),
            Self::Cp949 => Some(encoding_rs::EUC_KR),
            Self::Windows1252 => Some(encoding_rs::WINDOWS_1252),
            _ => None,
        }
    }

    /// The first character's text if it has one, its size, and the size of the arguments that follow it.
    pub(super) fn next_character(&self, bytes: &[u8]) -> (Option<String>, usize, usize) {
        if let Self::Table(table) = self {
            return match table.entry_at(bytes) {
                Some((key, entry)) => (Some(entry.text.clone()), key.len(), entry.arguments),
                None => table.unlisted(bytes),
            };
        }
        let decode = |unit: &[u8]| match self {
            Self::Latin1 => Some(unit[0].into()),
            Self::Cp437 => Some(oem_cp::decode_char_complete_table(unit[0], &pages::DECODING_TABLE_CP437)),
            Self::Cp850 => Some(oem_cp::decode_char_complete_table(unit[0], &pages::DECODING_TABLE_CP850)),
            Self::Cp852 => Some(oem_cp::decode_char_complete_table(unit[0], &pages::DECODING_TABLE_CP852)),
            Self::Cp866 => Some(oem_cp::decode_char_complete_table(unit[0], &pages::DECODING_TABLE_CP866)),
            Self::Utf16Le => {
                encoding_rs::UTF_16LE.decode_without_bom_handling_and_without_replacement(unit)?.chars().next()
            }
            Self::Utf16Be => {
                encoding_rs::UTF_16BE.decode_without_bom_handling_and_without_replacement(unit)?.chars().next()
            }
            _ => self
                .legacy()
                .unwrap_or(encoding_rs::UTF_8)
                .decode_without_bom_handling_and_without_replacement(unit)?
                .chars()
                .next(),
        };
        let Some((character, size)) = (1..=4).find_map(|size| Some((decode(bytes.get(..size)?)?, size))) else {
            let is_unassigned_pair = self.legacy().is_some() && bytes.len() > 1 && bytes[0] > 0x80 && bytes[1] >= 0x40;
            return (None, if is_unassigned_pair { 2 } else { self.unit_size() }, 0);
        };
        let character = match (self, u32::from(character)) {
            (Self::FullWidth, 0x3000) => ' ',
            (Self::FullWidth, wide @ 0xFF01..=0xFF5E) if !matches!(character, '＂' | '＇') => {
                char::from((wide - 0xFEE0) as u8)
            }
            _ => character,
        };
        let is_private = ('\u{E000}'..='\u{F8FF}').contains(&character);
        let is_shown = character == '\n' || !(character.is_control() || is_private || character == '{');
        (is_shown.then(|| character.into()), size, 0)
    }

    /// Whether this character has the same bytes whatever follows it.
    pub fn stands_alone(&self, character: char) -> bool {
        match self {
            _ if character == '{' => false,
            Self::Table(table) => {
                !table.leads.contains(&character) && table.base.as_ref().is_none_or(|it| it.stands_alone(character))
            }
            _ => !matches!((self, character), (Self::FullWidth, '"')),
        }
    }

    /// How many bytes of arguments follow, if a table has these bytes as a control code.
    pub fn control_arguments(&self, bytes: &[u8]) -> Option<usize> {
        let Self::Table(table) = self else { return None };
        table.entry_at(bytes).filter(|(key, entry)| *key == bytes && entry.is_control).map(|(_, entry)| entry.arguments)
    }

    /// Whether these bytes are one code, and neither the start of a longer one nor the end of a string.
    pub fn is_one_code(&self, bytes: &[u8]) -> bool {
        let is_lead =
            || (0x40..=0xFE).step_by(0x30).any(|next| self.next_character(&[bytes, &[next]].concat()).1 > bytes.len());
        let is_known = !matches!(self, Self::Table(table) if table.base.is_none());
        !bytes.is_empty()
            && self.split_string(bytes).1.is_none()
            && (!is_known || self.next_character(bytes).1 == bytes.len() && !is_lead())
    }

    /// Whether text that was read in `other` can be written in this.
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            _ if self.name() == other.name() => true,
            (_, Self::Ascii) => self.encode("Az09 ").is_ok_and(|bytes| bytes == b"Az09 "),
            (Self::Table(table), _) => table.base.as_ref().is_some_and(|base| base.name() == other.name()),
            _ => false,
        }
    }

    /// The bytes of the first character or escape, and the length of its text.
    pub fn next_bytes(&self, text: &str) -> Option<(Vec<u8>, usize)> {
        let digits =
            text.strip_prefix('{').map(|rest| rest.split_at(rest.find(|c: char| !c.is_ascii_hexdigit()).unwrap_or(0)));
        if let Some(escape) =
            digits.filter(|(_, after)| after.starts_with('}')).and_then(|(digits, _)| from_hex(digits))
        {
            let length = escape.len() * 2 + 2;
            return Some((escape, length));
        }
        let first = text.chars().next()?;
        let units = |to_bytes: fn(u16) -> [u8; 2]| {
            first.encode_utf16(&mut [0; 2]).iter().flat_map(|unit| to_bytes(*unit)).collect()
        };
        let bytes = match self {
            Self::Table(table) => {
                let in_base =
                    || table.base.as_ref()?.next_bytes(text).filter(|(bytes, _)| !table.shadows(bytes, first));
                let is_listed = first != '{' && !table.leads.contains(&first);
                let listed = table.key_for(if is_listed { &text[..first.len_utf8()] } else { text });
                return listed.or_else(in_base).or_else(|| table.key_by_parts(first));
            }
            Self::Cp932 | Self::EucJp | Self::Gbk | Self::Big5 | Self::Cp949 if first.is_ascii() => vec![first as u8],
            Self::Latin1 => vec![u8::try_from(first).ok()?],
            Self::Cp437 => vec![oem_cp::encode_char_checked(first, &pages::ENCODING_TABLE_CP437)?],
            Self::Cp850 => vec![oem_cp::encode_char_checked(first, &pages::ENCODING_TABLE_CP850)?],
            Self::Cp852 => vec![oem_cp::encode_char_checked(first, &pages::ENCODING_TABLE_CP852)?],
            Self::Cp866 => vec![oem_cp::encode_char_checked(first, &pages::ENCODING_TABLE_CP866)?],
            Self::Ascii => vec![u8::try_from(first).ok().filter(u8::is_ascii)?],
            Self::Utf8 => first.to_string().into_bytes(),
            Self::Utf16Le => units(u16::to_le_bytes),
            Self::Utf16Be => units(u16::to_be_bytes),
            _ => {
                let character = self.stored_form(first, &text[first.len_utf8()..])?.to_string();
                let (bytes, _, is_missing) = self.legacy()?.encode(&character);
                (!is_missing).then(|| bytes.into_owned())?
            }
        };
        Some((bytes, first.len_utf8()))
    }

    /// The character that a game's font has for one that was typed before `rest`.
    fn stored_form(&self, typed: char, rest: &str) -> Option<char> {
        let is_japanese = matches!(self, Self::Cp932 | Self::FullWidth | Self::EucJp);
        let opens = || rest.starts_with(|next: char| next.is_alphanumeric() || "'([{%$-".contains(next));
        Some(match (self, typed) {
            (Self::FullWidth, ' ') => '\u{3000}',
            // The straight quotes' own full-width forms are vendors' codes, which few fonts have.
            (Self::FullWidth, '\'') => '’',
            (Self::FullWidth, '"') if opens() => '“',
            (Self::FullWidth, '"') => '”',
            (Self::FullWidth, '!'..='~') => char::from_u32(u32::from(typed) + 0xFEE0)?,
            // Outside Windows, these signs of JIS X 0208 are typed as other characters.
            (_, '〜') => '～',
            (_, '—') if is_japanese => '―',
            (_, '‖') if is_japanese => '∥',
            (_, '¢') if is_japanese => '￠',
            (_, '£') if is_japanese => '￡',
            (_, '¬') if is_japanese => '￢',
            _ => typed,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_decode_to_text_that_encodes_to_them_again() {
        let table = "00=t\n01=h\n02=th\n03=the\n04=t\n0506=h\n$07=[wait],1\n*08\n09={\n0A=41}\n0B={name}\n0C=\n/FF";
        let table = Table::of(table).unwrap();
        let mut random = fastrand::Rng::with_seed(5);
        let based = Table::of("@base=cp932\n$02=a,1\n03=A\n8140=_").unwrap();
        for encoding in Encoding::STANDARD.into_iter().chain([table, based]) {
            for round in 0..300 {
                let most = if round % 2 == 0 { 13 } else { 255 };
                let bytes: Vec<u8> = (0..random.usize(..24)).map(|_| random.u8(..=most)).collect();
                let text = encoding.decode(&bytes);
                assert_eq!(encoding.encode(&text).unwrap(), bytes, "{} {text}", encoding.name());
            }
        }
    }

    #[test]
    fn each_encoding_has_its_own_bytes_under_all_its_names() {
        for (names, text, bytes) in [
            ("latin-1 Latin1 ISO-8859-1 iso_8859_1", "é{80}", &b"\xE9\x80"[..]),
            ("windows-1252 CP1252 win1252 1252", "é€’", b"\xE9\x80\x92"),
            ("cp850 ibm850", "øÕa", b"\x9B\xE5a"),
            ("cp852 852", "čŁa", b"\x9F\x9Da"),
            ("cp866 IBM866", "Пяa", b"\x8F\xEFa"),
            ("cp437 IBM437 437 oem-us", "é░a", b"\x82\xB0a"),
            ("cp949 EUC-KR uhc ks_c_5601-1987", "한똠", b"\xC7\xD1\x8C\x63"),
            ("gbk GB2312 cp936", "中", b"\xD6\xD0"),
            ("big5 Big-5 cp950", "中功", b"\xA4\xA4\xA5\x5C"),
            ("Shift_JIS windows-31j MS932", "あ", b"\x82\xA0"),
        ] {
            for encoding in names.split(' ').map(|name| Encoding::named(name).expect(name)) {
                assert_eq!((encoding.encode(text).unwrap(), encoding.decode(bytes)), (bytes.into(), text.into()));
            }
        }
    }

    #[test]
    fn typed_quotes_and_signs_become_those_that_every_japanese_font_has() {
        let wide = Encoding::FullWidth;
        assert_eq!(wide.decode(&wide.encode("\"I'm,\" I said. \"Go\"").unwrap()), "“I’m,” I said. “Go”");
        assert_eq!(Encoding::Cp932.encode("—£〜").unwrap(), b"\x81\x5C\x81\x92\x81\x60");
    }

    #[test]
    fn private_glyphs_and_control_codes_are_escaped_and_the_rest_is_read() {
        assert_eq!(Encoding::Cp932.decode(b"\x87\x40\xF0\x40\x01\x82\xA0\n{"), "①{F040}{01}あ\n{7B}");
        assert_eq!(Encoding::FullWidth.encode("A b").unwrap(), b"\x82\x60\x81\x40\x82\x82");
        let error = Encoding::Cp932.encode("café ñ é").unwrap_err();
        assert_eq!(error.cause, "cp932 lacks 2 characters: 'é' (U+00E9), 'ñ' (U+00F1)");
    }
}

//! The one error type. It reads `[CODE] cause. Next step.`

use std::fmt;
use std::path::Path;

include!(concat!(env!("OUT_DIR"), "/error_code.rs"));

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error {
    pub code: Code,
    pub cause: String,
    next_step: Option<String>,
    /// What was done before the failure, which a background job still reports.
    pub partial_result: Option<Box<serde_json::Value>>,
    /// The place and the fault of each thing at fault, of which `cause` may name only the first.
    pub culprits: Vec<(String, String)>,
}

impl Error {
    pub fn new(code: Code, cause: String) -> Self {
        Self { code, cause, next_step: None, partial_result: None, culprits: Vec::new() }
    }

    /// Replaces the catalog's next step.
    pub fn then(self, next_step: impl Into<String>) -> Self {
        Self { next_step: Some(next_step.into()), ..self }
    }

    /// Says which file it is about, unless it says so already.
    pub fn about(self, path: &str) -> Self {
        if self.cause.contains(path) { self } else { Self { cause: format!("{path}: {}", self.cause), ..self } }
    }

    /// An error that another process has printed.
    pub fn from_text(text: &str) -> Self {
        let parsed = text
            .strip_prefix('[')
            .and_then(|rest| rest.split_once("] "))
            .and_then(|(name, rest)| Some((Code::named(name)?, rest)));
        let (code, message) = parsed.unwrap_or((Code::Internal, text));
        Self::new(code, message.into()).then("")
    }

    pub fn file(path: &Path) -> impl Fn(std::io::Error) -> Self + '_ {
        move |error| Self::new(Code::FileError, format!("{}: {error}", path.display()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cause = self.cause.trim_end_matches(['.', ' ', '\n']);
        f.write_str(
            format!("[{}] {cause}. {}", self.code.name(), self.next_step.as_deref().unwrap_or(self.code.next_step()))
                .trim_end(),
        )
    }
}

impl std::error::Error for Error {}

macro_rules! error {
    ($code:ident, $($cause:tt)+) => { $crate::error::Error::new($crate::error::Code::$code, format!($($cause)+)) };
}

macro_rules! bail {
    ($($error:tt)+) => { return Err(error!($($error)+)) };
}

/// "; did you mean ...?" for the closest name, or nothing if none is close.
pub fn suggestion<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    closest(typed, names).map(|name| format!(" (did you mean `{name}`?)")).unwrap_or_default()
}

pub fn closest<'a>(typed: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.chars().take(64).collect::<String>().to_lowercase();
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// The start of a text that may be very long.
pub fn excerpt(text: &str, most_chars: usize) -> String {
    match text.char_indices().nth(most_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

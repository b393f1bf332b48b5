//! JSON-RPC lines on stdio. rmcp's own transport drops a line that it cannot parse, and the caller waits for ever.

use crate::contract::json;
use crate::error::{Error, excerpt};
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::{Value, json};
use std::io;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

const LONGEST_LINE: usize = 16 << 20;
/// How much of the end of a longer line is kept, since some clients put the id there.
const KEPT_TAIL: usize = 256;

/// A line to write, and who waits for it to be written.
type Outgoing = (String, Option<oneshot::Sender<()>>);

/// Tasks do the reading and writing, because rmcp may drop a future in the middle of a line.
pub struct Stdio {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<Outgoing>,
}

impl Stdio {
    pub fn open() -> Self {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        let (received, incoming) = mpsc::channel(1);
        let (outgoing, to_write) = mpsc::unbounded_channel();
        tokio::spawn(read_messages(input, received, outgoing.clone()));
        tokio::spawn(write_lines(output, to_write));
        Self { incoming, outgoing }
    }

    /// Queues the line at once. The future ends when it has been written.
    fn write(&self, line: String) -> impl Future<Output = io::Result<()>> + Send + use<> {
        let (written, confirmation) = oneshot::channel();
        _ = self.outgoing.send((line, Some(written)));
        async { confirmation.await.map_err(io::Error::other) }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = serde_json::to_string(&message).map(|text| self.write(text + "\n"));
        async { written?.await }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        self.write(String::new()).await
    }
}

async fn write_lines(
    mut output: impl AsyncWrite + Unpin,
    mut lines: mpsc::UnboundedReceiver<Outgoing>,
) -> io::Result<()> {
    while let Some((line, waiter)) = lines.recv().await {
        output.write_all(line.as_bytes()).await?;
        output.flush().await?;
        if let Some(waiter) = waiter {
            _ = waiter.send(());
        }
    }
    Ok(())
}

async fn read_messages(
    input: impl AsyncRead + Unpin,
    received: mpsc::Sender<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<Outgoing>,
) -> io::Result<()> {
    let mut input = BufReader::new(input);
    while let Some(line) = read_line(&mut input).await? {
        let text = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line).trim_ascii();
        match parse(text) {
            Ok(message) => received.send(message).await.map_err(io::Error::other)?,
            Err(Some(reply)) => _ = outgoing.send((format!("{reply}\n"), None)),
            Err(None) => {}
        }
    }
    Ok(())
}

/// `None` at the end of the input. Of a line that is too long, the middle is dropped as it arrives.
async fn read_line(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    while !line.ends_with(b"\n") {
        if line.len() > LONGEST_LINE + KEPT_TAIL {
            line.drain(LONGEST_LINE..line.len() - KEPT_TAIL);
        }
        if (&mut *input).take(1 << 16).read_until(b'\n', &mut line).await? == 0 {
            return Ok(None);
        }
    }
    Ok(Some(line))
}

/// The message, or else the reply that it gets, if any.
fn parse(text: &[u8]) -> Result<ClientJsonRpcMessage, Option<Value>> {
    if text.len() > LONGEST_LINE {
        let error = error!(ArgsInvalid, "the request is over {} MiB", LONGEST_LINE >> 20).then("Send it in parts.");
        return Err(Envelope::of(text).refusal(ErrorCode::INVALID_REQUEST, &error));
    }
    if let Err(error) = json::check_size(text) {
        return Err(Envelope::of(text).refusal_as_a_tool(&error));
    }
    serde_json::from_slice(text).map_err(|error| {
        let (code, kind) = match error.is_data() {
            true => (ErrorCode::INVALID_REQUEST, "a JSON-RPC request"),
            false => (ErrorCode::PARSE_ERROR, "valid JSON in UTF-8"),
        };
        let error = error!(ArgsInvalid, "the message is not {kind}: {}", excerpt(&error.to_string(), 200));
        Envelope::of(text).refusal(code, &error.then("Correct it and send it again."))
    })
}

/// What can still be read of a message that is refused.
#[derive(Default)]
struct Envelope {
    id: Option<Value>,
    method: Option<String>,
    /// It was read to its end, so it has an id only if one was seen.
    is_whole: bool,
}

impl Envelope {
    fn of(text: &[u8]) -> Self {
        let mut envelope = Self::default();
        // Skipping a value checks little of it, and what was read before an error is kept.
        envelope.is_whole =
            text.is_empty() || serde_json::Deserializer::from_slice(text).deserialize_map(&mut envelope).is_ok();
        if !envelope.is_whole && envelope.id.is_none() {
            envelope.id = trailing_id(text);
        }
        envelope
    }

    /// A notification gets no reply, and nor does an empty line. A request whose id is unreadable gets a null one.
    fn refusal(&self, code: ErrorCode, error: &Error) -> Option<Value> {
        if self.id.is_none() && self.is_whole {
            return None;
        }
        let id = &self.id;
        let error = json!({"code": code.0, "message": error.to_string()});
        Some(json!({"jsonrpc": "2.0", "id": id, "error": error}))
    }

    /// A tool's arguments are refused in its result, which is what a model gets to read.
    fn refusal_as_a_tool(&self, error: &Error) -> Option<Value> {
        if self.method.as_deref() != Some("tools/call") {
            return self.refusal(ErrorCode::INVALID_REQUEST, error);
        }
        let result = json!({"content": [{"type": "text", "text": error.to_string()}], "isError": true});
        Some(json!({"jsonrpc": "2.0", "id": self.id.as_ref()?, "result": result}))
    }
}

/// The id of a message that ends with `"id": 7}`.
fn trailing_id(text: &[u8]) -> Option<Value> {
    let key = memchr::memmem::rfind(text, br#""id""#)?;
    let value = text[key + 4..].trim_ascii_start().strip_prefix(b":")?.strip_suffix(b"}")?;
    serde_json::from_slice(value).ok()
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(name) = fields.next_key::<String>()? {
            match name.as_str() {
                "id" => self.id = Some(json!(fields.next_value::<rmcp::model::RequestId>()?)),
                "method" => self.method = fields.next_value()?,
                _ => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}

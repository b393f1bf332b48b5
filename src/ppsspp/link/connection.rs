//! One connection. Requests are queued by `send` and travel together when a reply is first awaited.

use super::Request;
use super::raw_text::RawText;
use crate::error::{Error, Result, excerpt};
use serde_json::Value;
use std::collections::{HashMap, VecDeque};
use std::io::{ErrorKind, Read};
use std::marker::PhantomData;
use std::net::TcpStream;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(3);
const READ_SLICE: Duration = Duration::from_millis(4);
const MOST_PARTING_BYTES: u64 = 1 << 20;
const MOST_QUEUED_BROADCASTS: usize = 4096;

pub trait Endpoint: Send + Sync {
    fn connect(&self) -> Result<TcpStream>;
    /// How the emulator's process ended, if it is ours and has.
    fn exit_status(&self) -> Option<String>;
}

pub struct Link {
    endpoint: Arc<dyn Endpoint>,
    /// Gone once anything has failed, so that a late reply can never be mistaken for another.
    socket: Option<WebSocket<RawText>>,
    last_ticket: u64,
    awaited: HashMap<u64, (Weak<()>, Option<Value>)>,
    broadcasts: VecDeque<Value>,
}

/// A request in flight. Dropping it discards the reply.
pub struct Pending<R> {
    ticket: u64,
    interest: Arc<()>,
    request: PhantomData<R>,
}

impl Link {
    pub fn new(endpoint: Arc<dyn Endpoint>) -> Self {
        Self { endpoint, socket: None, last_ticket: 0, awaited: HashMap::new(), broadcasts: VecDeque::new() }
    }

    pub fn is_open(&self) -> bool {
        self.socket.is_some()
    }

    pub fn open(&mut self) -> Result<()> {
        self.close_and_see_off();
        if let Some(status) = self.endpoint.exit_status() {
            bail!(SessionExpired, "the emulator has exited ({status})");
        }
        let failed =
            |error: &dyn std::fmt::Display| error!(WsConnectFailed, "the debugger's handshake failed: {error}");
        let stream = self.endpoint.connect()?;
        let prepared = (stream.set_nodelay(true))
            .and(stream.set_read_timeout(Some(HANDSHAKE_TIMEOUT)))
            .and(stream.set_write_timeout(Some(HANDSHAKE_TIMEOUT)));
        prepared.map_err(|error| failed(&error))?;
        let request = "ws://127.0.0.1/debugger".into_client_request().map_err(|error| failed(&error))?;
        let (socket, _) = tungstenite::client(request, RawText::new(stream)).map_err(|error| match error {
            tungstenite::HandshakeError::Interrupted(_) => failed(&"no answer"),
            tungstenite::HandshakeError::Failure(error) => failed(&error),
        })?;
        socket.get_ref().stream.set_read_timeout(Some(READ_SLICE)).map_err(|error| failed(&error))?;
        self.socket = Some(socket);
        Ok(())
    }

    pub fn close(&mut self) {
        if let Some(mut socket) = self.socket.take() {
            _ = socket.close(None);
        }
    }

    /// The end of any connection turns PPSSPP's log off for all of them, so an old one must be gone before a new begins.
    fn close_and_see_off(&mut self) {
        if let Some(mut socket) = self.socket.take() {
            _ = socket.close(None);
            let stream = &mut socket.get_mut().stream;
            _ = stream.set_read_timeout(Some(HANDSHAKE_TIMEOUT));
            _ = std::io::copy(&mut stream.take(MOST_PARTING_BYTES), &mut std::io::sink());
        }
    }

    pub fn send<R: Request>(&mut self, request: &R) -> Pending<R> {
        self.last_ticket += 1;
        let mut message = serde_json::to_value(request).unwrap_or_default();
        message["event"] = R::EVENT.into();
        message["ticket"] = self.last_ticket.into();
        // A failure shows when the reply is awaited.
        self.socket.take_if(|socket| socket.write(Message::text(message.to_string())).is_err());
        let interest = Arc::new(());
        self.awaited.retain(|_, (interest, _)| interest.strong_count() > 0);
        self.awaited.insert(self.last_ticket, (Arc::downgrade(&interest), None));
        Pending { ticket: self.last_ticket, interest, request: PhantomData }
    }

    pub fn ask<R: Request>(&mut self, request: &R) -> Result<R::Reply> {
        let pending = self.send(request);
        self.wait(pending)
    }

    pub fn wait<R: Request>(&mut self, pending: Pending<R>) -> Result<R::Reply> {
        const { assert!(R::IS_ANSWERED, "success is silent, so there is nothing to wait for") };
        let started = Instant::now();
        let mut is_unacknowledged = false;
        while !self.has_reply(&pending) {
            if self.receive(R::EVENT)? {
                is_unacknowledged = true;
            } else if std::mem::take(&mut is_unacknowledged) {
                // PPSSPP leaves Nagle's algorithm on. Anything we send carries the ACK that frees its next packet.
                self.socket.take_if(|socket| socket.write(Message::Pong(Default::default())).is_err());
            }
            if started.elapsed() > R::TIMEOUT && !self.has_reply(&pending) {
                self.socket = None;
                bail!(WsTimeout, "no answer to {} within {} s", R::EVENT, R::TIMEOUT.as_secs());
            }
        }
        let reply = self.awaited.remove(&pending.ticket).and_then(|(_, reply)| reply).unwrap_or_default();
        if reply["event"] == "error" {
            let message = excerpt(reply["message"].as_str().unwrap_or("no reason"), 500);
            bail!(PpssppProtocolError, "{} was refused: {message}", R::EVENT);
        }
        serde_json::from_value(reply).map_err(|error| {
            error!(
                PpssppProtocolError,
                "the answer to {} is unreadable: {}",
                R::EVENT,
                excerpt(&error.to_string(), 200)
            )
        })
    }

    /// Gives the emulator so long to carry out what was sent. A failure shows when the next reply is awaited.
    pub fn catch_up(&mut self, patience: Duration) {
        let (last, started) = (self.send(&super::events::CpuStatus {}), Instant::now());
        while !self.has_reply(&last) && started.elapsed() < patience && self.receive("its status").is_ok() {}
    }

    /// Whether the request was sent on this link.
    pub fn awaits<R>(&self, pending: &Pending<R>) -> bool {
        self.awaited
            .get(&pending.ticket)
            .is_some_and(|(interest, _)| interest.ptr_eq(&Arc::downgrade(&pending.interest)))
    }

    pub fn has_reply<R>(&self, pending: &Pending<R>) -> bool {
        self.awaits(pending) && self.awaited.get(&pending.ticket).is_some_and(|(_, reply)| reply.is_some())
    }

    /// Reads what has already arrived, without asking for anything.
    pub fn listen(&mut self) -> Result<()> {
        let set_blocking =
            |link: &Self, on: bool| link.socket.iter().for_each(|it| _ = it.get_ref().stream.set_nonblocking(!on));
        set_blocking(self, false);
        let mut outcome = Ok(());
        for _ in 0..MOST_QUEUED_BROADCASTS {
            match self.receive("a broadcast") {
                Ok(true) => continue,
                done => outcome = done.map(drop),
            }
            break;
        }
        set_blocking(self, true);
        outcome
    }

    pub fn next_broadcast(&mut self) -> Option<Value> {
        self.broadcasts.pop_front()
    }

    /// Files one message; false if none came within a slice of time.
    fn receive(&mut self, awaited: &str) -> Result<bool> {
        let Some(socket) = &mut self.socket else { return Err(self.lost(awaited)) };
        let bytes = match socket.flush().and_then(|()| socket.read()) {
            Ok(Message::Binary(bytes)) => bytes,
            Ok(_) => return Ok(true),
            Err(tungstenite::Error::Io(error))
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) =>
            {
                return Ok(false);
            }
            Err(error) => {
                tracing::debug!(%error, "the debugger's connection failed");
                return Err(self.lost(awaited));
            }
        };
        match serde_json::from_slice(&bytes)
            .or_else(|_| serde_json::from_str::<Value>(&String::from_utf8_lossy(&bytes)))
        {
            Ok(message) if message.get("ticket").is_some() => {
                let ticket = message["ticket"].as_f64().unwrap_or_default() as u64;
                self.awaited.entry(ticket).and_modify(|(_, reply)| *reply = Some(message));
            }
            Ok(message) => {
                self.broadcasts.drain(..usize::from(self.broadcasts.len() == MOST_QUEUED_BROADCASTS));
                self.broadcasts.push_back(message);
            }
            Err(error) => tracing::warn!(%error, "the emulator sent something that is not JSON"),
        }
        Ok(true)
    }

    fn lost(&mut self, awaited: &str) -> Error {
        // A dying process closes its sockets just before it can be reaped.
        if self.socket.take().is_some() {
            std::thread::sleep(Duration::from_millis(100));
        }
        match self.endpoint.exit_status() {
            Some(status) => error!(SessionExpired, "the emulator exited ({status}) before it sent {awaited}"),
            None => error!(WsDisconnected, "the connection dropped while waiting for {awaited}"),
        }
    }
}

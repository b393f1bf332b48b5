//! The emulated serial port's socket.

use super::Packet;
use super::events::Signal;
use crate::bytes::little_endian;
use crate::error::{Error, Result};
use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

const ANSWERED_WITHIN: Duration = Duration::from_secs(10);
const MESSAGE_SIZE: usize = 5;

pub struct Link {
    stream: TcpStream,
    received: Vec<u8>,
    /// Once anything has gone wrong, no answer can be matched to its request.
    failure: Option<Error>,
}

impl Link {
    pub fn new(stream: TcpStream) -> Self {
        _ = stream.set_nodelay(true);
        _ = stream.set_nonblocking(false);
        _ = stream.set_write_timeout(Some(ANSWERED_WITHIN));
        Self { stream, received: Vec::new(), failure: None }
    }

    pub fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    fn fail<T>(&mut self, error: Error) -> Result<T> {
        Err(self.failure.insert(error).clone())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.check()?;
        self.stream.write_all(bytes).or_else(|_| self.fail(error!(SessionExpired, "DOSBox-X has ended")))
    }

    pub fn send<P: Packet>(&mut self, packet: &P) -> Result<()> {
        let mut bytes = vec![P::OPCODE];
        bytes.extend(packet.numbers().into_iter().chain([0; 3]).take(3).flat_map(u32::to_le_bytes));
        self.write(&bytes)
    }

    /// Raises the serial port's interrupt in a running game.
    pub fn ring(&mut self) -> Result<()> {
        self.write(&[0])
    }

    pub fn ask(&mut self, packet: &impl Packet) -> Result<u32> {
        self.send(packet).and_then(|()| self.answer())
    }

    /// To the oldest request that has had none. Several may be sent first.
    pub fn answer(&mut self) -> Result<u32> {
        match self.next()? {
            (Signal::Answer, number) => Ok(number),
            (other, _) => self.fail(error!(DosboxTimeout, "the monitor sent {other:?} in place of an answer")),
        }
    }

    /// For a message that must come.
    pub fn next(&mut self) -> Result<(Signal, u32)> {
        let seconds = ANSWERED_WITHIN.as_secs();
        self.receive(ANSWERED_WITHIN)?
            .map_or_else(|| self.fail(error!(DosboxTimeout, "the monitor was silent for {seconds} s")), Ok)
    }

    pub fn receive(&mut self, patience: Duration) -> Result<Option<(Signal, u32)>> {
        self.check()?;
        let began = Instant::now();
        while self.received.len() < MESSAGE_SIZE {
            let Some(left) = patience.checked_sub(began.elapsed()).filter(|left| !left.is_zero()) else {
                return Ok(None);
            };
            _ = self.stream.set_read_timeout(Some(left));
            crate::platform::acknowledge_now(&self.stream);
            let mut buffer = [0; 1024];
            match self.stream.read(&mut buffer).map_err(|error| error.kind()) {
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => {}
                Ok(0) | Err(_) => return self.fail(error!(SessionExpired, "DOSBox-X has ended")),
                Ok(size) => self.received.extend(&buffer[..size]),
            }
        }
        let message = Vec::from_iter(self.received.drain(..MESSAGE_SIZE));
        // Each number fits 16 bits, but for an answer's.
        match Signal::of(message[0]).filter(|signal| *signal == Signal::Answer || message[3..] == [0, 0]) {
            Some(signal) => Ok(Some((signal, little_endian(&message[1..])))),
            None => self.fail(error!(DosboxTimeout, "the game has written to COM2, which the monitor needs")),
        }
    }
}

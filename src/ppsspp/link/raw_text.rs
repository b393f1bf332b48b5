//! Relabels incoming text frames as binary.
//!
//! PPSSPP puts a game's Shift-JIS bytes into text frames unchecked, and a conforming WebSocket client must
//! close the connection on that.

use std::io::{Read, Result, Write};
use std::net::TcpStream;

pub struct RawText {
    pub stream: TcpStream,
    position: Position,
}

enum Position {
    /// The last four bytes of the HTTP response so far.
    Handshake(u32),
    Header(Vec<u8>),
    Payload(u64),
}

impl RawText {
    pub fn new(stream: TcpStream) -> Self {
        Self { stream, position: Position::Handshake(0) }
    }
}

impl Position {
    fn relabel(&mut self, mut bytes: &mut [u8]) {
        while let Some(byte) = bytes.first_mut() {
            let mut used = 1;
            match self {
                Self::Handshake(recent) => {
                    *recent = *recent << 8 | u32::from(*byte);
                    if recent.to_be_bytes() == *b"\r\n\r\n" {
                        *self = Self::Header(Vec::new());
                    }
                }
                Self::Header(header) => {
                    if header.is_empty() && *byte & 15 == 1 {
                        *byte ^= 3;
                    }
                    header.push(*byte);
                    if let Some(length) = payload_length(header) {
                        *self = Self::Payload(length);
                    }
                }
                Self::Payload(left) => {
                    used = (*left).min(bytes.len() as u64) as usize;
                    *left -= used as u64;
                    if *left == 0 {
                        *self = Self::Header(Vec::new());
                    }
                }
            }
            bytes = &mut bytes[used..];
        }
    }
}

/// `None` until the header is whole. A server's frames have no mask.
fn payload_length(header: &[u8]) -> Option<u64> {
    match (header.get(1)? & 0x7F, &header[2..]) {
        (126, extended) => Some(u16::from_be_bytes(extended.try_into().ok()?).into()),
        (127, extended) => Some(u64::from_be_bytes(extended.try_into().ok()?)),
        (short, _) => Some(short.into()),
    }
}

impl Read for RawText {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let size = self.stream.read(buffer)?;
        crate::platform::acknowledge_now(&self.stream);
        self.position.relabel(&mut buffer[..size]);
        Ok(size)
    }
}

impl Write for RawText {
    fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> Result<()> {
        self.stream.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_opcodes_change_however_the_bytes_arrive() {
        let stream = |text: u8| {
            [&b"HTTP\r\n\r\n"[..], &[text, 0, text, 126, 1, 0], &[0x81; 256], &[0x8A, 1, 0x81, text, 0]].concat()
        };
        for piece in [1, 2, 3, 7, 1000] {
            let mut bytes = stream(0x81);
            let mut position = Position::Handshake(0);
            bytes.chunks_mut(piece).for_each(|chunk| position.relabel(chunk));
            assert_eq!(bytes, stream(0x82));
        }
    }
}

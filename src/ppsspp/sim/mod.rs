//! The stand-in emulator: it executes the demo game behind PPSSPP's protocol, with the defects of 1.20.4.
//!
//! It exists because a fresh machine has no PPSSPP. Where the two disagree, this one is wrong.

mod breakpoints;
mod expression;
mod gpu;
mod kernel;
mod machine;
mod protocol;

use crate::error::{Error, Result};
use futures_util::{SinkExt, StreamExt};
use machine::Machine;
use serde_json::{Value, json};
use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Notify;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::{self, Message};

/// The command line of a headless PPSSPP.
#[derive(clap::Args)]
pub struct Options {
    #[arg(long)]
    debugger: u16,
    #[arg(long)]
    memstick: PathBuf,
    /// It interprets whichever core is asked for, as PPSSPP does where it has no compiler.
    #[arg(short = 'i', short_alias = 'j', long = "ir")]
    core: bool,
    #[arg(long, value_parser = ["software"])]
    graphics: Option<String>,
    game: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let machine = Rc::new(RefCell::new(Machine::boot(&options.game, &options.memstick)?));
    let failed = Error::file("the simulator's socket".as_ref());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(&failed)?;
    tokio::task::LocalSet::new().block_on(&runtime, async {
        let listener = TcpListener::bind(("127.0.0.1", options.debugger)).await.map_err(&failed)?;
        let requests = Rc::new(Notify::new());
        tokio::task::spawn_local(emulate(machine.clone(), requests.clone()));
        loop {
            let (stream, _) = listener.accept().await.map_err(&failed)?;
            tokio::task::spawn_local(serve(stream, machine.clone(), requests.clone()));
        }
    })
}

async fn emulate(machine: Rc<RefCell<Machine>>, requests: Rc<Notify>) {
    loop {
        let is_running = machine.borrow_mut().run_slice();
        if is_running { tokio::task::yield_now().await } else { requests.notified().await }
    }
}

async fn serve(stream: TcpStream, machine: Rc<RefCell<Machine>>, requests: Rc<Notify>) -> tungstenite::Result<()> {
    stream.set_nodelay(true)?;
    let mut socket = tokio_tungstenite::accept_async(stream).await?;
    let mut client = protocol::Client::default();
    loop {
        match tokio::time::timeout(Duration::from_millis(2), socket.next()).await {
            Ok(Some(Ok(Message::Text(text)))) => {
                let request: Value = serde_json::from_str(&text).unwrap_or_default();
                let fault = machine.borrow_mut().take_fault(&request["event"]);
                let reply = client.handle(&mut machine.borrow_mut(), &request);
                requests.notify_one();
                match (fault.as_deref(), reply) {
                    (Some("hang_up"), _) => return Ok(()),
                    (Some("quit"), _) => std::process::exit(0),
                    (Some("silence"), _) | (_, None) => {}
                    (Some("wrong_shape"), _) => {
                        socket
                            .send(Message::text(
                                json!({"event": request["event"], "ticket": request["ticket"]}).to_string(),
                            ))
                            .await?
                    }
                    (fault, Some(reply)) => {
                        if fault == Some("late") {
                            tokio::time::sleep(Duration::from_secs(6)).await;
                        } else if fault == Some("garbage") {
                            socket.send(unchecked_text(b"\x82\xA0 not JSON".to_vec())).await?;
                            socket
                                .send(unchecked_text(b"{\"event\":\"log\",\"message\":\"\x82\xA0\"}".to_vec()))
                                .await?;
                        }
                        socket.send(unchecked_text(reply)).await?;
                    }
                }
            }
            Ok(None | Some(Err(_))) => return Ok(()),
            _ => {}
        }
        let news = client.news(&mut machine.borrow_mut());
        for message in news {
            socket.send(Message::text(message.to_string())).await?;
        }
    }
}

fn unchecked_text(bytes: Vec<u8>) -> Message {
    Message::Frame(Frame::message(bytes, OpCode::Data(Data::Text), true))
}

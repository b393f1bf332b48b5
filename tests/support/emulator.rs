//! An emulator that the test runs itself, to attach to and to look at from the side.

use super::*;
use std::io::Read;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

pub struct Emulator {
    pub process: Child,
    pub port: u16,
    socket: WebSocket<TcpStream>,
    _world: World,
}

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

fn connect(port: u16) -> WebSocket<TcpStream> {
    let stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    tungstenite::client("ws://127.0.0.1/debugger", stream).unwrap().0
}

/// Gives a fault to the stand-in that this server has launched on a shared network.
pub fn inject(server: &Server, kind: &str, on: &str) {
    let session = server.call("session_list", json!({}))["sessions"][0].take();
    let port = text(&session["ws_url"]).rsplit(':').next().unwrap().trim_end_matches("/debugger");
    let mut socket = connect(port.parse().unwrap());
    socket.send(Message::text(json!({"event": "sim.fault", "kind": kind, "on": on, "ticket": 1}).to_string())).unwrap();
    while !socket.read().unwrap().to_string().contains("ticket") {}
}

impl Emulator {
    /// Real PPSSPP if one is under test. It stands at the demo game's entry point.
    pub fn start() -> Self {
        Self::launch(real_ppsspp(), true)
    }

    /// For the faults that only the stand-in can be told to have.
    pub fn stand_in() -> Self {
        Self::launch(None, true)
    }

    /// `is_exact` asks for the interpreter and the software renderer, which are not PPSSPP's defaults.
    pub fn launch(real: Option<String>, is_exact: bool) -> Self {
        let (world, port) = (World::new(), free_port());
        world.write("demo.iso", DEMO_ISO);
        let mut command = world.command(real.as_deref().unwrap_or(PROGRAM));
        if real.is_none() {
            command.args(["sim", "--memstick", "stick"]);
        }
        if real.is_some() && is_windowed() {
            let exact = if is_exact { "[CPU]\nCPUCore = 0\n[Graphics]\nSoftwareRenderer = True" } else { "" };
            let settings = format!(
                "[General]\nFirstRun = False\nAutoRun = False\nRemoteDebuggerOnStartup = True\nRemoteISOPort = {port}\n{exact}\n"
            );
            world.write(world.home().join(".config/ppsspp/PSP/SYSTEM/ppsspp.ini"), settings);
        } else {
            command.arg(format!("--debugger={port}")).args(["--graphics=software", if is_exact { "-i" } else { "-j" }]);
        }
        let process = command.arg(world.path("demo.iso")).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| TcpStream::connect(("127.0.0.1", port)).is_ok());
        let mut emulator = Self { process, port, socket: connect(port), _world: world };
        eventually(|| {
            !emulator.ask(json!({"event": "game.status"}))["game"].is_null()
                && emulator.ask(json!({"event": "cpu.status"}))["stepping"] == true
        });
        emulator
    }

    pub fn tell(&mut self, request: Value) {
        self.socket.send(Message::text(request.to_string())).unwrap();
    }

    pub fn ask(&mut self, mut request: Value) -> Value {
        request["ticket"] = "asked".into();
        self.tell(request);
        loop {
            let mut message: Value =
                serde_json::from_slice(&self.socket.read().unwrap().into_data()).unwrap_or_default();
            if message.as_object_mut().and_then(|fields| fields.shift_remove("ticket")).is_some() {
                return message;
            }
        }
    }

    pub fn fault(&mut self, kind: &str, on: &str) {
        self.ask(json!({"event": "sim.fault", "kind": kind, "on": on}));
    }

    /// The addresses of all its breakpoints, of both kinds.
    pub fn breakpoints(&mut self) -> Vec<Value> {
        let lists = ["cpu.breakpoint.list", "memory.breakpoint.list"]
            .map(|event| column(&self.ask(json!({"event": event}))["breakpoints"], "address"));
        lists.iter().flat_map(items).cloned().collect()
    }

    pub fn is_running(&mut self) -> bool {
        self.ask(json!({"event": "cpu.status"}))["stepping"] == false
    }

    /// The buttons that the running game sees a few frames from now.
    pub fn held_buttons(&mut self) -> Value {
        let mut read = |name| self.ask(json!({"event": "memory.read_u32", "address": symbol(name)}))["value"].take();
        let now = read("frame").as_u64().unwrap();
        eventually(|| read("frame").as_u64().unwrap() > now + 2);
        read("held")
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

pub fn attached(port: u16, flags: &[&str]) -> Server {
    let server = World::new().serve(flags);
    server.call("session", json!({"action": "attach", "url": format!("127.0.0.1:{port}"), "iso_path": "demo"}));
    server
}

/// Stands between a server and an emulator, to count what is sent and to cut the connection.
pub struct Relay {
    pub port: u16,
    sent: Arc<AtomicUsize>,
    streams: Arc<Mutex<Vec<TcpStream>>>,
}

impl Relay {
    pub fn to(target: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { port: listener.local_addr().unwrap().port(), sent: Arc::default(), streams: Arc::default() };
        let (sent, streams) = (relay.sent.clone(), relay.streams.clone());
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let far = TcpStream::connect(("127.0.0.1", target)).unwrap();
                for (from, to, count) in [(&near, &far, sent.clone()), (&far, &near, Arc::default())] {
                    let (mut from, mut to, mut buffer) =
                        (from.try_clone().unwrap(), to.try_clone().unwrap(), vec![0; 65536]);
                    to.set_nodelay(true).unwrap();
                    std::thread::spawn(move || {
                        while let Ok(size @ 1..) = from.read(&mut buffer) {
                            count.fetch_add(size, Ordering::SeqCst);
                            _ = to.write_all(&buffer[..size]);
                        }
                    });
                }
                streams.lock().unwrap().extend([near, far]);
            }
        });
        relay
    }

    /// Once nothing more is on its way.
    pub fn bytes_sent(&self) -> usize {
        std::thread::sleep(Duration::from_millis(200));
        self.sent.load(Ordering::SeqCst)
    }

    pub fn cut(&self) {
        self.streams.lock().unwrap().drain(..).for_each(|stream| _ = stream.shutdown(Shutdown::Both));
    }
}

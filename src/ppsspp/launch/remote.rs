//! An emulator that someone else runs.

use crate::error::{Result, excerpt};
use crate::ppsspp::link::Endpoint;
use crate::project::settings;
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::time::Duration;

const DEFAULT_PORT: u16 = 12345;

pub struct Remote {
    addresses: Vec<SocketAddr>,
    pub url: String,
}

impl Remote {
    /// Takes `ws://host:port/debugger`, `host:port` or a port alone.
    pub fn new(given: Option<&str>) -> Result<Self> {
        let default_host = settings::variable("WS_HOST").unwrap_or("127.0.0.1".into());
        let default_port = settings::number("WS_PORT")?.unwrap_or(DEFAULT_PORT).to_string();
        let authority = given
            .unwrap_or(&default_port)
            .trim()
            .rsplit("://")
            .next()
            .unwrap_or_default()
            .split('/')
            .next()
            .unwrap_or_default();
        let (host, port) = authority.rsplit_once(':').unwrap_or((&default_host, authority));
        let Ok(port) = port.parse::<u16>() else {
            bail!(ArgsInvalid, "`url` takes host:port, not `{}`", excerpt(authority, 80))
        };
        let bare = host.trim_matches(['[', ']']);
        // Decided before any look-up, which would itself leave the machine.
        let is_local =
            bare.eq_ignore_ascii_case("localhost") || bare.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
        if !is_local && !settings::is_on("ALLOW_REMOTE_DEBUGGER") {
            return Err(error!(PolicyDenied, "{} is not this machine", excerpt(host, 80))
                .then("The user can allow it with PPSSPP_DFX_ALLOW_REMOTE_DEBUGGER=1."));
        }
        let addresses =
            (bare, port).to_socket_addrs().map_err(|error| error!(WsConnectFailed, "cannot find {host}: {error}"))?;
        Ok(Self { addresses: addresses.collect(), url: format!("ws://{host}:{port}/debugger") })
    }
}

impl Endpoint for Remote {
    fn connect(&self) -> Result<TcpStream> {
        let mut attempts =
            self.addresses.iter().map(|address| TcpStream::connect_timeout(address, Duration::from_secs(3)));
        attempts.find_map(Result::ok).ok_or_else(|| error!(WsConnectFailed, "nothing listens at {}", self.url))
    }

    fn exit_status(&self) -> Option<String> {
        None
    }
}

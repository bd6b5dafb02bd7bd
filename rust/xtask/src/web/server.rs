//! Serves the files of a web export to a browser on this machine.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::{fs, thread};

use anyhow::Result;

use crate::files;

/// The one that Godot's editor serves on. If it is taken, any free port is used.
const USUAL_PORT: u16 = 8060;
const MAX_REQUEST_BYTES: u64 = 64 * 1024;
/// An export with threads needs the first two. The last makes a reload show a new export.
const HEADERS: &str = "Cross-Origin-Opener-Policy: same-origin\r\n\
                       Cross-Origin-Embedder-Policy: require-corp\r\n\
                       Cache-Control: no-store\r\n";

pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    site: PathBuf,
}

impl Server {
    pub fn bind(site: PathBuf) -> Result<Self> {
        let on = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listener = on(USUAL_PORT).or_else(|_| on(0))?;
        Ok(Self { address: listener.local_addr()?, listener, site })
    }

    pub fn url(&self) -> String {
        format!("http://{}/", self.address)
    }

    /// Answers until the program ends.
    pub fn run(self) {
        for stream in self.listener.incoming().flatten() {
            let site = self.site.clone();
            // A browser opens connections ahead of need, and drops them as it pleases.
            thread::spawn(move || answer(stream, &site));
        }
    }
}

fn answer(mut stream: TcpStream, site: &Path) -> io::Result<()> {
    let lines = BufReader::new((&stream).take(MAX_REQUEST_BYTES)).lines().map_while(Result::ok);
    let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = request.first().and_then(|line| line.strip_prefix("GET /"));
    let (status, kind, body) = match target.and_then(|target| find(site, target)) {
        Some(file) => ("200 OK", media_type(&file), fs::read(file)?),
        None => ("404 Not Found", "text/plain", b"Not found".to_vec()),
    };
    let head = format!(
        "HTTP/1.1 {status}\r\nContent-Type: {kind}\r\nContent-Length: {}\r\n\
         {HEADERS}Connection: close\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes())?;
    stream.write_all(&body)
}

/// The name is looked up among the site's files, so no request leads out of it.
fn find(site: &Path, target: &str) -> Option<PathBuf> {
    let mut name = target.split([' ', '?']).next()?.to_owned();
    if name.is_empty() || name.ends_with('/') {
        name += "index.html";
    }
    let is_named = |file: &PathBuf| files::with_forward_slashes(file) == name;
    files::list(site).into_iter().find(is_named).map(|file| site.join(file))
}

fn media_type(file: &Path) -> &'static str {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_serves_the_site_on_loopback_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["site/index.html", "site/game.wasm", "private.txt"] {
            files::write(&folder.path().join(name), name).unwrap();
        }
        let server = Server::bind(folder.path().join("site")).unwrap();
        let address = server.address;
        assert!(address.ip().is_loopback());
        thread::spawn(|| server.run());
        let get = |target: &str| {
            let mut stream = TcpStream::connect(address).unwrap();
            write!(stream, "GET {target} HTTP/1.1\r\nHost: {address}\r\n\r\n").unwrap();
            io::read_to_string(stream).unwrap()
        };
        assert!(get("/?a=1").ends_with("\r\n\r\nsite/index.html"));
        let wasm = get("/game.wasm");
        assert!(wasm.contains("application/wasm") && wasm.contains("require-corp"), "{wasm}");
        for target in ["/missing", "/../private.txt", "game.wasm"] {
            assert!(get(target).starts_with("HTTP/1.1 404"), "{target}");
        }
    }
}

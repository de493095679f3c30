//! Serves the tools on standard input and output, one message to a line.
//!
//! Invariant: no line ends the session, whatever it holds. Only the end of the input or of the output does.

use std::io::{self, BufRead, Read, Write};
use std::sync::mpsc as std_mpsc;
use std::thread;
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tokio::sync::mpsc;

use super::Server;
use super::message::{self, Incoming, Refusal};
use crate::base::error::{Cause, Error, Result};

const MAX_LINE_BYTES: usize = 16 << 20;
/// How much is kept of the end of a longer line, where its id may be.
const END_BYTES: usize = 256;
/// How many messages are read ahead of the server.
const READ_AHEAD: usize = 16;
/// A script may close the input right after its last request, and still read the replies. So heavy calls get this long
/// to end. A client that is leaving waits about as long before it kills the server.
const GRACE_FOR_HEAVY_CALLS: Duration = Duration::from_secs(2);
/// How long the last replies may wait for a client that does not read them.
const GRACE_FOR_OUTPUT: Duration = Duration::from_secs(5);

/// The server's ends of the two threads that read and write.
struct Pipes {
    incoming: mpsc::Receiver<Incoming>,
    outgoing: std_mpsc::Sender<String>,
}

/// Runs until the client closes standard input.
pub fn serve_stdio(server: Server) -> Result<()> {
    let (to_server, incoming) = mpsc::channel(READ_AHEAD);
    let (outgoing, from_server) = std_mpsc::channel();
    let lanes = server.lanes.clone();
    thread::spawn(move || {
        read_lines(to_server);
        wait_while_output_is_read(GRACE_FOR_HEAVY_CALLS);
        lanes.end_heavy_calls();
    });
    super::run(async {
        server.served.start();
        let mut writer = tokio::task::spawn_blocking(move || write_lines(from_server));
        let result = tokio::select! {
            biased;
            result = run_session(server, Pipes { incoming, outgoing }) => result,
            _ = &mut writer => return Ok(()),
        };
        _ = tokio::time::timeout(GRACE_FOR_OUTPUT, writer).await;
        result
    })
}

async fn run_session(server: Server, pipes: Pipes) -> Result<()> {
    let session = match server.serve(pipes).await {
        Ok(session) => session,
        Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
        Err(cause) => return Err(session_failed(cause.into())),
    };
    session.waiting().await.map_err(|cause| session_failed(cause.into()))?;
    Ok(())
}

fn session_failed(cause: Cause) -> Error {
    Error::usage(format!("the MCP session failed: {cause}"))
        .hint("`sdl serve` is for an MCP client to start; from a shell, use `sdl call`")
        .caused_by(cause)
}

impl Transport<RoleServer> for Pipes {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let sent = serde_json::to_string(&message).map(|line| self.write(line));
        std::future::ready(sent.map_err(io::Error::from))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            match self.incoming.recv().await? {
                Incoming::Message(message, _) => return Some(*message),
                Incoming::Refused(refusal) => self.write(refusal.to_json()),
                Incoming::Unusable => {}
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Pipes {
    fn write(&self, line: String) {
        // It fails only if the writer has ended, and that ends the session too.
        _ = self.outgoing.send(line);
    }
}

fn write_lines(lines: std_mpsc::Receiver<String>) -> io::Result<()> {
    for line in lines {
        io::stdout().write_all((line + "\n").as_bytes())?;
    }
    Ok(())
}

fn read_lines(to_server: mpsc::Sender<Incoming>) {
    let mut input = io::stdin().lock();
    while let Ok(Some(incoming)) = read_line(&mut input) {
        if to_server.blocking_send(incoming).is_err() {
            return;
        }
    }
}

/// It is `None` at the end of the input.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut line = Vec::new();
    if read_some_of_line(input, &mut line)? == 0 {
        return Ok(None);
    }
    if line.len() == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        let mut end = line[MAX_LINE_BYTES - END_BYTES..].to_vec();
        while !end.ends_with(b"\n") && read_some_of_line(input, &mut end)? > 0 {
            end.drain(..end.len() - END_BYTES);
        }
        return Ok(Some(Incoming::Refused(Refusal::too_long(MAX_LINE_BYTES, &line, &end))));
    }
    Ok(Some(if line.trim_ascii().is_empty() { Incoming::Unusable } else { message::read(&line) }))
}

fn read_some_of_line(input: &mut impl BufRead, into: &mut Vec<u8>) -> io::Result<usize> {
    input.take(MAX_LINE_BYTES as u64).read_until(b'\n', into)
}

/// Returns at once if the client has closed its end of the output, as it does when it dies.
#[cfg(target_os = "linux")]
fn wait_while_output_is_read(longest: Duration) {
    // With no event asked for, `poll` reports only that the other end is gone.
    let mut output = libc::pollfd { fd: libc::STDOUT_FILENO, events: 0, revents: 0 };
    // SAFETY: the pointer is to one `pollfd`, which outlives the call.
    unsafe { libc::poll(&mut output, 1, longest.as_millis() as libc::c_int) };
}

#[cfg(not(target_os = "linux"))]
fn wait_while_output_is_read(longest: Duration) {
    thread::sleep(longest);
}

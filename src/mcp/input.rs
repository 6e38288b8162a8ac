//! Standard input, with a limit on the length of a message.

use std::io::{BufRead, Read, Write};
use std::time::Duration;

use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;

use crate::base::limits;

/// Time for the answers that are under way once the client has closed its end.
const GRACE: Duration = Duration::from_secs(3);

/// The client's messages, and a future that ends soon after they do.
pub fn open() -> (DuplexStream, impl Future<Output = ()>) {
    let (mut ours, theirs) = tokio::io::duplex(1 << 16);
    let (sender, mut lines) = mpsc::channel(16);
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        loop {
            let mut line = Vec::new();
            if !input
                .by_ref()
                .take(limits::REQUEST_BYTES)
                .read_until(b'\n', &mut line)
                .is_ok_and(|length| length > 0)
            {
                return;
            }
            if line.len() as u64 == limits::REQUEST_BYTES && !line.ends_with(b"\n") {
                refuse(&line);
                let _ = input.skip_until(b'\n');
            } else if sender.blocking_send(line).is_err() {
                return;
            }
        }
    });
    let forward = async move {
        while let Some(line) = lines.recv().await {
            if ours.write_all(&line).await.is_err() {
                break;
            }
        }
        drop(ours);
        tokio::time::sleep(GRACE).await;
    };
    (theirs, forward)
}

fn refuse(start: &[u8]) {
    let head = String::from_utf8_lossy(&start[..start.len().min(200)]);
    let id = head.split_once("\"id\":").and_then(|(_, rest)| {
        serde_json::from_str::<serde_json::Value>(rest.split([',', '}']).next()?).ok()
    });
    let message = format!(
        "the request is over the limit of {} MiB: put a large document in raw/ instead",
        limits::REQUEST_BYTES >> 20
    );
    let _ = writeln!(
        std::io::stdout().lock(),
        "{}",
        serde_json::json!({"jsonrpc": "2.0", "id": id, "error": {"code": -32600, "message": message}})
    );
}

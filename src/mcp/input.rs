//! Standard input, with a limit on the length of a message.

use std::io::{BufRead, Read, Write};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;

use crate::base::limits;

/// Time for the answers that are under way once the client has closed its end.
const GRACE: Duration = Duration::from_secs(3);
/// The id of a message that is too long is looked for in this much of its start.
const ID_SEARCH_BYTES: usize = 200;
const INVALID_REQUEST: i32 = -32600;

/// The client's messages, and a future that forwards them and ends soon after they do.
pub fn open() -> (DuplexStream, impl Future<Output = ()>) {
    let (mut writer, reader) = tokio::io::duplex(64 << 10);
    let (sender, mut lines) = mpsc::channel(16);
    std::thread::spawn(move || read_lines(&sender));
    let forward = async move {
        while let Some(line) = lines.recv().await {
            if writer.write_all(&line).await.is_err() {
                break;
            }
        }
        drop(writer);
        tokio::time::sleep(GRACE).await;
    };
    (reader, forward)
}

fn read_lines(sender: &mpsc::Sender<Vec<u8>>) {
    let mut stdin = std::io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let mut limited = stdin.by_ref().take(limits::REQUEST_BYTES);
        let length = match limited.read_until(b'\n', &mut line) {
            Ok(0) | Err(_) => return,
            Ok(length) => length,
        };
        let is_too_long = length as u64 == limits::REQUEST_BYTES && !line.ends_with(b"\n");
        if is_too_long {
            refuse(&line);
            let _ = stdin.skip_until(b'\n');
        } else if sender.blocking_send(line).is_err() {
            return;
        }
    }
}

fn refuse(truncated: &[u8]) {
    let message = format!(
        "the request is over the limit of {} MiB: put a large document in raw/ instead",
        limits::REQUEST_BYTES >> 20
    );
    let response = json!({
        "jsonrpc": "2.0",
        "id": request_id(truncated),
        "error": {"code": INVALID_REQUEST, "message": message},
    });
    let _ = writeln!(std::io::stdout().lock(), "{response}");
}

/// A truncated message is not valid JSON, so its id is found as text.
fn request_id(truncated: &[u8]) -> Option<Value> {
    let start = String::from_utf8_lossy(&truncated[..truncated.len().min(ID_SEARCH_BYTES)]);
    let (_, rest) = start.split_once("\"id\":")?;
    let id = rest.split([',', '}']).next()?;
    serde_json::from_str(id).ok()
}

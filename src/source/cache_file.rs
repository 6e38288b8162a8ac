//! One file of the cache: replaced whole, and trusted only if its checksum is right.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::LazyLock;

use bytes::Bytes;

use crate::base::Digest;

/// A smaller file is quicker to read than to map.
const MIN_BYTES_TO_MAP: u64 = 32 << 10;

/// The digest of the build and the key, and then the body's CRC-32.
type Seal = [u8; 20];

/// Tells this build of the program from any other, whose parsers may differ.
pub fn build_id() -> Digest {
    static BUILD_ID: LazyLock<Digest> = LazyLock::new(|| {
        let size_and_time = std::env::current_exe()
            .and_then(fs::metadata)
            .map(|metadata| (metadata.len(), metadata.modified().ok()))
            .ok();
        Digest::of(format!("{} {size_and_time:?}", env!("CARGO_PKG_VERSION")))
    });
    *BUILD_ID
}

/// `None` if the file is damaged, or was written with another key or by another build.
pub fn read(path: &Path, key: Digest) -> Option<Bytes> {
    let mut body = contents(path)?;
    let saved_seal = body.split_off(body.len().checked_sub(size_of::<Seal>())?);
    (saved_seal == seal(key, &body)[..]).then_some(body)
}

pub fn write(path: &Path, key: Digest, body: &[u8]) -> Option<()> {
    replace(path, &[body, &seal(key, body)])
}

/// Writes the parts to a new file, and puts that at `path` in one step.
pub fn replace(path: &Path, parts: &[&[u8]]) -> Option<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
    for part in parts {
        file.write_all(part).ok()?;
    }
    // ext4 takes a rename over a file for a sign that the content matters, and waits for the disk. It does not for a
    // swap, after which `file` names the old content, and removes it.
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        if renameat_with(CWD, file.path(), CWD, path, RenameFlags::EXCHANGE).is_ok() {
            return Some(());
        }
    }
    file.persist(path).ok()?;
    Some(())
}

fn contents(path: &Path) -> Option<Bytes> {
    // On Windows a mapped file could not be replaced.
    if cfg!(windows) || fs::metadata(path).ok()?.len() < MIN_BYTES_TO_MAP {
        return fs::read(path).ok().map(Bytes::from);
    }
    let file = File::open(path).ok()?;
    // SAFETY: the folder is the user's own, and a file in it is only ever replaced or removed, which
    // leaves a mapping as it is.
    let mapping = unsafe { memmap2::Mmap::map(&file) };
    mapping.ok().map(Bytes::from_owner)
}

fn seal(key: Digest, body: &[u8]) -> Seal {
    let mut seal = Seal::default();
    let (origin, checksum) = seal.split_at_mut(size_of::<Digest>());
    origin.copy_from_slice(Digest::of_parts([build_id(), key]).as_ref());
    checksum.copy_from_slice(&crc32fast::hash(body).to_le_bytes());
    seal
}

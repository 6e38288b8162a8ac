//! The files that teams have, each built here.

mod mail;
mod office;
mod packed;
mod pages;
mod vaults;

use std::io::{Cursor, Write};

use crate::support::*;

pub fn zip<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// What `read_page` shows of a document with this name and content.
fn read(name: &str, bytes: impl AsRef<[u8]>) -> String {
    let project = Project::new("");
    let path = format!("raw/{name}");
    project.write(&path, bytes);
    project.ok(&["read-page", &path])
}

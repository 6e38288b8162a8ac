use std::io::{Cursor, Write};

use super::{office, read};
use crate::support::*;

const MAIL: &str = "From: =?utf-8?q?Ren=C3=A9e?= <renee@example.org>
To: bo@example.org
Date: Sat, 14 Mar 2026 23:30:00 -0800
Subject: The new fee
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=x

--x
Content-Type: text/plain; charset=iso-8859-1
Content-Transfer-Encoding: quoted-printable

The caf=E9 now costs tw=
elve euros.
--x
Content-Type: text/csv
Content-Disposition: attachment; filename=\"fees.csv\"
Content-Transfer-Encoding: base64

U2l0ZSxGZWUKTm9ydGgsMTIK
--x
Content-Type: application/octet-stream
Content-Disposition: attachment; filename=\"tool.bin\"
Content-Transfer-Encoding: base64

AAECAwAAAAA=
--x--
";

#[test]
fn a_mail_gives_its_text_sender_day_and_attachments() {
    let text = read("a.eml", MAIL);
    assert_has(
        &text,
        &[
            "Renée <renee@example.org>; 2026-03-14",
            "The café now costs twelve euros.",
            "| North | 12 |",
            "tool.bin was not read",
        ],
    );
    assert_lacks(&text, &["U2l0", "boundary"]);
    assert_eq!(
        read("a.eml", format!("\u{feff}{}", MAIL.replace('\n', "\r\n"))),
        text
    );

    let project = Project::new("");
    project.write("raw/a.eml", MAIL);
    project.cite(&["raw/a.eml \"North 12\""]);
    assert_has(
        &project.ok(&["read-page", "facts"]),
        &["fees.csv, 2026-03-14"],
    );
}

#[test]
fn each_message_of_a_mailbox_has_its_own_day() {
    let project = Project::new("");
    let earlier = "Date: 2 Feb 2026 09:00:00 +0000\nSubject: The fee\nContent-Type: text/html\n\n<p>It costs <b>ten</b> euros.</p>\n";
    project.write(
        "raw/list.mbox",
        format!(
            "From a Mon Feb  2 09:00:00 2026\n{earlier}\nFrom b Sat Mar 14 23:30:00 2026\n{MAIL}"
        ),
    );
    let text = project.ok(&["query", "what it costs in euros, as of February 2026"]);
    assert_has(&text, &["message 1, 2026-02-02", "**ten** euros"]);
    assert_lacks(&text, &["twelve"]);
}

#[test]
fn an_outlook_message_is_read_as_any_mail() {
    let wide = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    let sent_on_14_march_2026 = (1_773_489_600_i64 + 11_644_473_600) * 10_000_000;
    let mut properties = vec![0; 32];
    properties.extend([0x40, 0, 0x39, 0, 0, 0, 0, 0]);
    properties.extend(sent_on_14_march_2026.to_le_bytes());
    let streams = [
        ("__properties_version1.0", properties),
        ("__substg1.0_0037001F", wide("The new fee")),
        ("__substg1.0_0C1A001F", wide("Renée")),
        ("__substg1.0_1000001E", b"It costs twelve.\r\n".to_vec()),
        (
            "__attach_version1.0_#00000000/__substg1.0_3707001F",
            wide("filter.docx"),
        ),
        (
            "__attach_version1.0_#00000000/__substg1.0_37010102",
            office::docx(),
        ),
    ];
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    file.create_storage("__attach_version1.0_#00000000")
        .unwrap();
    for (path, bytes) in streams {
        file.create_stream(path).unwrap().write_all(&bytes).unwrap();
    }
    file.flush().unwrap();
    assert_has(
        &read("a.msg", file.into_inner().into_inner()),
        &[
            "The new fee; Renée; 2026-03-14",
            "It costs twelve.",
            "filter.docx",
            "10^6 particles",
        ],
    );
}

//! What Slack exports: `users.json`, and for each channel a folder with a file of messages a day.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use anyhow::Result;
use jiff::Timestamp;
use regex::{Captures, Regex};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::archive::{Member, Unpacked};
use super::{Draft, Segment};
use crate::base::text::{clip, one_line, pattern};
use crate::base::{RelPath, dates, encoding};

pub const USERS: &str = "users.json";
/// Messages that Slack writes itself.
const NOTICES: [&str; 4] = ["channel_join", "channel_leave", "group_join", "group_leave"];
const MAX_THREAD_CHARS: usize = 50;

/// `<@U123>`, `<#C123|general>`, `<!here>` or `<https://example.org|label>`.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(?:([@#!])([^<>|]+)|([a-z]+:[^<>|]+))(?:\|([^<>]*))?>"));

/// People's names, by their ids.
#[derive(Default)]
struct People(FxHashMap<String, String>);

/// Whether the name is that of one day's messages: `2026-03-04.json`.
pub fn is_day_file(path: &RelPath) -> bool {
    path.extension() == "json" && dates::first(path.stem()).is_some_and(|it| it.day == path.stem())
}

/// One day of a channel, on its own.
pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    if extension != "json" {
        return None;
    }
    let messages = messages(text)?;
    let mut people = People::default();
    people.learn_from(&messages);
    let mut draft = Draft::from_segments(vec![Segment::new(None, people.markdown(&messages))]);
    draft.dates.saved = time(&messages[0]).and_then(|time| dates::first(&time.to_string()));
    Some(Ok(draft))
}

/// Replaces the days of an export by a page for each channel and month.
pub fn convert_export(unpacked: &mut Unpacked) {
    let mut people = People::default();
    let mut days: BTreeMap<RelPath, Vec<Value>> = BTreeMap::new();
    for member in std::mem::take(&mut unpacked.documents) {
        let text = || encoding::decode(&member.bytes).unwrap_or_default();
        if member.name.name() == USERS {
            let users: Vec<Value> = serde_json::from_str(&text()).unwrap_or_default();
            for user in &users {
                people.learn(
                    &user["id"],
                    &[
                        &user["profile"]["real_name"],
                        &user["real_name"],
                        &user["name"],
                    ],
                );
            }
            unpacked.others.push(member.name);
        } else if is_day_file(&member.name)
            && let Some(messages) = messages(&text())
        {
            days.insert(member.name, messages);
        } else {
            unpacked.documents.push(member);
        }
    }
    for messages in days.values() {
        people.learn_from(messages);
    }
    let mut months: BTreeMap<RelPath, String> = BTreeMap::new();
    for (path, messages) in &days {
        let (channel, day) = (path.folder(), path.stem());
        let month = &day[.."YYYY-MM".len()];
        let markdown = people.markdown(messages);
        if !markdown.is_empty() {
            let page = months.entry(channel.child(&format!("{month}.md")));
            let page = page.or_insert_with(|| format!("# Slack, #{}, {month}\n", channel.name()));
            *page += &format!("\n## {day}\n\n{markdown}");
        }
    }
    unpacked
        .documents
        .extend(months.into_iter().map(|(name, page)| Member {
            name,
            bytes: page.into_bytes(),
        }));
}

/// `None` unless `text` is a list of messages.
fn messages(text: &str) -> Option<Vec<Value>> {
    let messages: Vec<Value> = serde_json::from_str(text).ok()?;
    let is_message = |value: &Value| value["type"] == "message" && value["ts"].is_string();
    messages.iter().any(is_message).then_some(messages)
}

fn time(message: &Value) -> Option<Timestamp> {
    let seconds = message["ts"].as_str()?.split('.').next()?;
    Timestamp::from_second(seconds.parse().ok()?).ok()
}

/// The first of `values` that is a text with anything in it.
fn first_text<'a>(values: &[&'a Value]) -> Option<&'a str> {
    values
        .iter()
        .filter_map(|value| value.as_str())
        .find(|text| !text.is_empty())
}

impl People {
    fn learn(&mut self, id: &Value, names: &[&Value]) {
        if let (Some(id), Some(name)) = (id.as_str(), first_text(names)) {
            self.0
                .entry(id.to_owned())
                .or_insert_with(|| one_line(name));
        }
    }

    fn learn_from(&mut self, messages: &[Value]) {
        for message in messages {
            self.learn(&message["user"], &[&message["user_profile"]["real_name"]]);
        }
    }

    fn name<'a>(&'a self, id: &'a str) -> &'a str {
        self.0.get(id).map_or(id, String::as_str)
    }

    /// A paragraph for each message. A reply names the start of its thread, if that is of the same day.
    fn markdown(&self, messages: &[Value]) -> String {
        let by_time: FxHashMap<Option<&str>, &Value> =
            messages.iter().map(|it| (it["ts"].as_str(), it)).collect();
        let mut paragraphs = Vec::new();
        for message in messages {
            let text = self.text(message);
            if text.is_empty() || NOTICES.iter().any(|notice| message["subtype"] == *notice) {
                continue;
            }
            let author = first_text(&[&message["user"], &message["username"], &message["bot_id"]]);
            let mut opening = format!("**{}**", self.name(author.unwrap_or("Someone")));
            if let Some(time) = time(message) {
                opening += &format!(", {} UTC", time.strftime("%H:%M"));
            }
            if message["thread_ts"].is_string() && message["thread_ts"] != message["ts"] {
                opening += &match by_time.get(&message["thread_ts"].as_str()) {
                    Some(start) => format!(
                        ", on \"{}\"",
                        clip(&one_line(&self.text(start)), MAX_THREAD_CHARS)
                    ),
                    None => ", in an earlier thread".to_owned(),
                };
            }
            paragraphs.push(format!("{opening}: {text}\n"));
        }
        paragraphs.join("\n")
    }

    /// With what it quotes, and the names of its files.
    fn text(&self, message: &Value) -> String {
        let items = |key: &str| message[key].as_array().cloned().unwrap_or_default();
        let mut pieces = vec![message["text"].as_str().unwrap_or_default().to_owned()];
        for quoted in items("attachments") {
            pieces.extend(
                first_text(&[&quoted["text"], &quoted["fallback"]]).map(|text| format!("> {text}")),
            );
        }
        for file in items("files") {
            pieces.extend(
                first_text(&[&file["name"], &file["title"]]).map(|name| format!("(file: {name})")),
            );
        }
        let text = pieces.join("\n");
        let text = REFERENCE.replace_all(text.trim(), |found: &Captures| {
            let group = |index| found.get(index).map(|group| group.as_str());
            let label = group(4).or(group(2)).or(group(3)).unwrap_or_default();
            match group(1) {
                None => label.to_owned(),
                Some("#") => format!("#{label}"),
                Some(_) => format!("@{}", self.name(label.trim_start_matches('@'))),
            }
        });
        // Indented, so that no line of a message passes for a heading.
        let text = text.replace('\n', "\n  ");
        text.replace("&lt;", "<")
            .replace("&gt;", ">")
            .replace("&amp;", "&")
    }
}

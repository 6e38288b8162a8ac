//! WebVTT and SRT, as turns of speech with their speakers and times.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Draft;
use crate::base::text::{one_line, pattern};

/// A turn that has ended a sentence by this length gets a new time.
const TURN_CHARS: usize = 400;

static TIMING: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:(\d+):)?(\d{1,2}):(\d{2})[.,]\d+\s*-->"));
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:<v(?:\.[\w.-]+)? ([^>]+)>|(?:>> ?)?(\p{Lu}[\w.'-]*(?: [\p{Lu}\d][\w.'-]*){0,3}): )")
});
static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?(?:[a-zA-Z]{1,5}(?:[. ][^<>]*)?|[\d:.]+)>|\{\\[^}]*\}"));

struct Turn {
    speaker: String,
    time: String,
    words: String,
}

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    let (timing, speaker, tag) = (&*TIMING, &*SPEAKER, &*TAG);
    let lines: Vec<&str> = text.lines().collect();
    let is_named = matches!(extension, "vtt" | "srt") || text.starts_with("WEBVTT");
    lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .take(if is_named { usize::MAX } else { 2 })
        .find(|line| timing.is_match(line))?;
    let (mut turns, mut previous): (Vec<Turn>, Vec<String>) = Default::default();
    for (at, start) in lines.iter().enumerate().filter_map(|(at, line)| Some((at, timing.captures(line)?))) {
        let time = format!("{:0>2}:{:0>2}:{}", start.get(1).map_or("0", |it| it.as_str()), &start[2], &start[3]);
        let is_label = |at: usize| {
            lines[at].trim().parse::<u64>().is_ok() && lines.get(at + 1).is_some_and(|next| timing.is_match(next))
        };
        let cue = (at + 1..lines.len())
            .take_while(|&at| !lines[at].is_empty() && !timing.is_match(lines[at]) && !is_label(at))
            .map(|at| lines[at].trim());
        let mut shown = Vec::new();
        for line in cue {
            let named = speaker.captures(line);
            let plain = tag.replace_all(&line[named.as_ref().map_or(0, |it| it[0].len())..], "");
            let words =
                one_line(&plain.replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", " ").replace("&amp;", "&"));
            let who = named
                .and_then(|it| Some(it.get(1).or(it.get(2))?.as_str().trim().to_owned()))
                .or_else(|| turns.last().map(|it| it.speaker.clone()))
                .unwrap_or_default();
            let is_same_voice = turns.last().is_some_and(|it| it.speaker == who);
            // A rolling caption repeats the line before it, whole or with more words.
            let repeated = previous
                .iter()
                .filter(|it| {
                    is_same_voice
                        && words.strip_prefix(it.as_str()).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
                })
                .map(String::len)
                .max();
            let new = words[repeated.unwrap_or(0)..].trim();
            match turns.last_mut() {
                _ if new.is_empty() => {}
                Some(turn)
                    if is_same_voice
                        && (turn.words.len() < TURN_CHARS
                            || (turn.words.len() < TURN_CHARS * 2 && !turn.words.ends_with(['.', '?', '!']))) =>
                {
                    turn.words.extend([" ", new])
                }
                _ => turns.push(Turn { speaker: who, time: time.clone(), words: new.to_owned() }),
            }
            shown.extend(Some(words).filter(|it| !it.is_empty()));
        }
        previous = shown;
    }
    let piece = |Turn { speaker, time, words }| {
        let place = if speaker.is_empty() { time } else { format!("{speaker}, {time}") };
        (Some(place.clone()), format!("**{place}:**\n\n{words}"))
    };
    Some(Ok(Draft { pieces: turns.into_iter().map(piece).collect(), ..Draft::default() }))
}

//! WebVTT and SRT, as turns of speech with their speakers and times.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Draft;
use crate::base::text::{one_line, pattern};
use crate::page::sentences;

/// A turn that has ended a sentence by this length gets a new time.
const TURN_CHARS: usize = 400;
/// Within a turn, a sentence that starts this long after the last time that was noted gets its own.
const LATE_SECONDS: u64 = 20;
/// Where a `Word:` is rarer than one in this many cues, it is part of what is said.
const MOST_CUES_A_SPEAKER: usize = 100;

static TIMING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:(\d+):)?(\d{1,2}):(\d{2})[.,]\d+\s*-->"));
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:<v(?:\.[\w.-]+)?\s([^>]+)>|(?:>> ?)?(\p{Lu}[\w.'-]*(?: [\p{Lu}\d][\w.'-]*){0,3}): )",
    )
});
static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</?(?:[a-zA-Z]{1,5}(?:[. ][^<>]*)?|[\d:.]+)>|\{\\[^}]*\}"));

struct Turn {
    speaker: String,
    /// Each stretch of its words, with the second at which it starts.
    stretches: Vec<(u64, String)>,
}

impl Turn {
    /// Adds `new`, and says whether it did: a long turn takes no more.
    fn goes_on(&mut self, second: u64, new: &str) -> bool {
        let length: usize = self
            .stretches
            .iter()
            .map(|(_, words)| words.len() + 1)
            .sum::<usize>()
            .saturating_sub(1);
        let Some((start, words)) = self.stretches.last_mut() else {
            return false;
        };
        let has_stopped = words.ends_with(['.', '?', '!']);
        if length >= TURN_CHARS * if has_stopped { 1 } else { 2 } {
            return false;
        }
        let joined = format!("{words} {new}");
        let starts_sentence = sentences(&joined)
            .iter()
            .any(|it| it.start == words.len() + 1);
        if starts_sentence && second >= start.saturating_add(LATE_SECONDS) {
            self.stretches.push((second, new.to_owned()));
        } else {
            *words = joined;
        }
        true
    }

    fn pieces(self) -> impl Iterator<Item = (Option<String>, String)> {
        self.stretches
            .into_iter()
            .enumerate()
            .map(move |(at, (second, words))| {
                let time = format!(
                    "{:02}:{:02}:{:02}",
                    second / 3_600,
                    second / 60 % 60,
                    second % 60
                );
                let place = if self.speaker.is_empty() {
                    time
                } else {
                    format!("{}, {time}", self.speaker)
                };
                let text = if at == 0 {
                    format!("**{place}:**\n\n{words}")
                } else {
                    words
                };
                (Some(place), text)
            })
    }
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
    let count = |pattern: &Regex| {
        lines
            .iter()
            .filter(|line| pattern.is_match(line.trim()))
            .count()
    };
    let has_speakers = count(speaker) * MOST_CUES_A_SPEAKER >= count(timing);
    let (mut turns, mut previous): (Vec<Turn>, Vec<String>) = Default::default();
    for (at, start) in lines
        .iter()
        .enumerate()
        .filter_map(|(at, line)| Some((at, timing.captures(line)?)))
    {
        let part = |at: usize| {
            start
                .get(at)
                .and_then(|it| it.as_str().parse::<u32>().ok())
                .map_or(0, u64::from)
        };
        let second = part(1) * 3_600 + part(2) * 60 + part(3);
        let is_label = |at: usize| {
            lines[at].trim().parse::<u64>().is_ok()
                && lines.get(at + 1).is_some_and(|next| timing.is_match(next))
        };
        let cue = (at + 1..lines.len())
            .take_while(|&at| !lines[at].is_empty() && !timing.is_match(lines[at]) && !is_label(at))
            .map(|at| lines[at].trim());
        let mut shown = Vec::new();
        for line in cue {
            let named = speaker
                .captures(line)
                .filter(|it| has_speakers || it.get(1).is_some());
            let plain = tag.replace_all(&line[named.as_ref().map_or(0, |it| it[0].len())..], "");
            let words = one_line(
                &plain
                    .replace("&lt;", "<")
                    .replace("&gt;", ">")
                    .replace("&nbsp;", " ")
                    .replace("&amp;", "&"),
            );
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
                        && words
                            .strip_prefix(it.as_str())
                            .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
                })
                .map(String::len)
                .max();
            let new = words[repeated.unwrap_or(0)..].trim();
            if !new.is_empty()
                && !turns
                    .last_mut()
                    .is_some_and(|turn| is_same_voice && turn.goes_on(second, new))
            {
                turns.push(Turn {
                    speaker: who,
                    stretches: vec![(second, new.to_owned())],
                });
            }
            shown.extend(Some(words).filter(|it| !it.is_empty()));
        }
        previous = shown;
    }
    Some(Ok(Draft {
        pieces: turns.into_iter().flat_map(Turn::pieces).collect(),
        ..Draft::default()
    }))
}

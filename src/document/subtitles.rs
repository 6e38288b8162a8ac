//! WebVTT and SRT, as turns of speech with their speakers and times.

use std::sync::LazyLock;

use anyhow::Result;
use regex::{Captures, Regex};

use super::{Draft, Segment};
use crate::base::text::{one_line, pattern};
use crate::page::sentences;

/// A turn of this length ends with its sentence, and one of twice this length ends at once.
const TURN_BYTES: usize = 400;
/// Within a turn, a sentence that starts this long after the last timestamp gets a new one.
const TIMESTAMP_INTERVAL_SECONDS: u64 = 20;
/// If fewer than one in this many cues start with `Name:`, such words are speech, not speakers.
const MAX_CUES_PER_SPEAKER_LABEL: usize = 100;

/// `01:02:03.456 -->`. It captures the hours, if any, the minutes and the seconds.
static TIMING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^\s*(?:(\d+):)?(\d{1,2}):(\d{2})[.,]\d+\s*-->"));
/// `<v Ana>`, whose name is group 1, or `Ana: `, whose name is group 2.
static SPEAKER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:<v(?:\.[\w.-]+)?\s([^>]+)>|(?:>> ?)?(\p{Lu}[\w.'-]*(?: [\p{Lu}\d][\w.'-]*){0,3}): )",
    )
});
/// Styling: `<i>`, `<00:01.500>` or `{\an8}`.
static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</?(?:[a-zA-Z]{1,5}(?:[. ][^<>]*)?|[\d:.]+)>|\{\\[^}]*\}"));

/// The lines that are on the screen together.
struct Cue<'a> {
    start_seconds: u64,
    lines: Vec<&'a str>,
}

/// What one speaker says without interruption.
struct Turn {
    /// Empty if the file names none.
    speaker: String,
    passages: Vec<Passage>,
}

/// A part of a turn with a timestamp of its own.
struct Passage {
    start_seconds: u64,
    words: String,
}

pub fn read(text: &str, extension: &str) -> Option<Result<Draft>> {
    let lines: Vec<&str> = text.lines().collect();
    let is_declared = matches!(extension, "vtt" | "srt") || text.starts_with("WEBVTT");
    // Any other file counts as subtitles only if it opens with a cue.
    let lines_to_search = if is_declared { usize::MAX } else { 2 };
    let has_timing = lines
        .iter()
        .filter(|line| !line.trim().is_empty())
        .take(lines_to_search)
        .any(|line| TIMING.is_match(line));
    if !has_timing {
        return None;
    }

    let count = |regex: &Regex| {
        lines
            .iter()
            .filter(|line| regex.is_match(line.trim()))
            .count()
    };
    let mut transcript = Transcript {
        has_speaker_labels: count(&SPEAKER) * MAX_CUES_PER_SPEAKER_LABEL >= count(&TIMING),
        turns: Vec::new(),
        previous_cue: Vec::new(),
    };
    for cue in parse_cues(&lines) {
        transcript.push_cue(&cue);
    }
    let segments = transcript
        .turns
        .into_iter()
        .flat_map(Turn::into_segments)
        .collect();
    Some(Ok(Draft::from_segments(segments)))
}

fn parse_cues<'a>(lines: &[&'a str]) -> Vec<Cue<'a>> {
    let mut cues = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if let Some(timing) = TIMING.captures(line) {
            cues.push(Cue {
                start_seconds: start_seconds(&timing),
                lines: cue_lines(&lines[index + 1..]),
            });
        }
    }
    cues
}

fn start_seconds(timing: &Captures) -> u64 {
    let number = |group: usize| {
        let digits = timing.get(group).map_or("", |digits| digits.as_str());
        digits.parse::<u32>().map_or(0, u64::from)
    };
    number(1) * 3_600 + number(2) * 60 + number(3)
}

/// The lines up to a blank one, or up to the next cue where the blank line is missing.
fn cue_lines<'a>(following: &[&'a str]) -> Vec<&'a str> {
    let mut lines = Vec::new();
    for (index, line) in following.iter().enumerate() {
        let is_cue_number = line.trim().parse::<u64>().is_ok()
            && following
                .get(index + 1)
                .is_some_and(|next| TIMING.is_match(next));
        if line.is_empty() || TIMING.is_match(line) || is_cue_number {
            break;
        }
        lines.push(line.trim());
    }
    lines
}

/// Joins cues into turns.
struct Transcript {
    /// Whether `Name:` at the start of a line names a speaker.
    has_speaker_labels: bool,
    turns: Vec<Turn>,
    /// The words of each line of the cue before.
    previous_cue: Vec<String>,
}

impl Transcript {
    fn push_cue(&mut self, cue: &Cue) {
        let mut shown = Vec::new();
        for line in &cue.lines {
            let (speaker, speech) = self.split_speaker(line);
            let words = plain_text(speech);
            self.push_words(speaker, cue.start_seconds, &words);
            if !words.is_empty() {
                shown.push(words);
            }
        }
        self.previous_cue = shown;
    }

    /// The speaker and the rest of the line. A line that names nobody is the last speaker's.
    fn split_speaker<'a>(&self, line: &'a str) -> (String, &'a str) {
        if let Some(label) = SPEAKER.captures(line) {
            let name = match label.get(1) {
                None if self.has_speaker_labels => label.get(2),
                voice_tag => voice_tag,
            };
            if let Some(name) = name {
                return (name.as_str().trim().to_owned(), &line[label[0].len()..]);
            }
        }
        let last_speaker = self.turns.last().map(|turn| turn.speaker.clone());
        (last_speaker.unwrap_or_default(), line)
    }

    fn push_words(&mut self, speaker: String, start_seconds: u64, words: &str) {
        let is_same_speaker = self
            .turns
            .last()
            .is_some_and(|turn| turn.speaker == speaker);
        let repeated = if is_same_speaker {
            self.repeated_length(words)
        } else {
            0
        };
        let words = words[repeated..].trim();
        if words.is_empty() {
            return;
        }
        let passage = Passage {
            start_seconds,
            words: words.to_owned(),
        };
        match self.turns.last_mut() {
            Some(turn) if is_same_speaker && !turn.is_full() => turn.push(passage),
            _ => self.turns.push(Turn {
                speaker,
                passages: vec![passage],
            }),
        }
    }

    /// How many bytes at the start of `words` the previous cue has shown already. Rolling
    /// captions repeat a line, as it was or with more words.
    fn repeated_length(&self, words: &str) -> usize {
        let is_repeated = |line: &&String| {
            words
                .strip_prefix(line.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
        };
        self.previous_cue
            .iter()
            .filter(is_repeated)
            .map(String::len)
            .max()
            .unwrap_or(0)
    }
}

fn plain_text(speech: &str) -> String {
    let unescaped = TAG
        .replace_all(speech, "")
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&nbsp;", " ")
        .replace("&amp;", "&");
    one_line(&unescaped)
}

impl Turn {
    fn is_full(&self) -> bool {
        let words: usize = self
            .passages
            .iter()
            .map(|passage| passage.words.len())
            .sum();
        let spaces = self.passages.len().saturating_sub(1);
        let ends_sentence = self
            .passages
            .last()
            .is_some_and(|passage| passage.words.ends_with(['.', '?', '!']));
        let limit = if ends_sentence {
            TURN_BYTES
        } else {
            TURN_BYTES * 2
        };
        words + spaces >= limit
    }

    /// Joins `next` to the last passage, unless it is due a timestamp of its own.
    fn push(&mut self, next: Passage) {
        if let Some(last) = self.passages.last_mut() {
            let joined = format!("{} {}", last.words, next.words);
            let starts_sentence = sentences(&joined)
                .iter()
                .any(|sentence| sentence.start == last.words.len() + 1);
            let is_late = next.start_seconds
                >= last
                    .start_seconds
                    .saturating_add(TIMESTAMP_INTERVAL_SECONDS);
            if !(starts_sentence && is_late) {
                last.words = joined;
                return;
            }
        }
        self.passages.push(next);
    }

    fn into_segments(self) -> Vec<Segment> {
        let mut segments = Vec::new();
        for passage in self.passages {
            let time = timestamp(passage.start_seconds);
            let place = if self.speaker.is_empty() {
                time
            } else {
                format!("{}, {time}", self.speaker)
            };
            let markdown = if segments.is_empty() {
                format!("**{place}:**\n\n{}", passage.words)
            } else {
                passage.words
            };
            segments.push(Segment::new(Some(place), markdown));
        }
        segments
    }
}

fn timestamp(seconds: u64) -> String {
    format!(
        "{:02}:{:02}:{:02}",
        seconds / 3_600,
        seconds / 60 % 60,
        seconds % 60
    )
}

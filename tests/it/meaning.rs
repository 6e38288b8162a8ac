//! Queries with an embedding model.

use std::sync::mpsc;

use serde_json::{Value, json};

use crate::model::{Endpoint, Reply, Request};
use crate::server::Server;
use crate::support::*;

const MINUTES: &str = "
    //- raw/a.md
    # Monday

    ## Hiring
    Two candidates were interviewed.

    ## Money
    The budget is cut by half.
    //- raw/b.md
    # Tuesday

    The launch moves to May.
    //- src/code.py
    def confidential(): 1
";
/// Each is a dimension of the model.
const TOPICS: [&[&str]; 3] = [
    &["budget", "argent"],
    &["launch", "lancement"],
    &["candidates", "embauche"],
];

fn inputs(request: &Request) -> Vec<String> {
    serde_json::from_value(request.json()["input"].clone()).unwrap()
}

/// Like some real models, it gives even unrelated texts a high cosine.
fn vector(text: &str) -> Vec<f64> {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let mut vector: Vec<f64> = TOPICS
        .iter()
        .map(|words| f64::from(u8::from(has(words))))
        .collect();
    vector.push(2.0);
    vector.extend((0..16).map(|at| if text.len() % 16 == at { 0.5 } else { 0.0 }));
    vector
}

fn embeddings(request: &Request) -> Reply {
    let vectors: Vec<Vec<f64>> = inputs(request).iter().map(|it| vector(it)).collect();
    if request.head.contains("/api/embed") {
        return ("200 OK", json!({"embeddings": vectors}).to_string());
    }
    let entries = vectors.iter().enumerate().rev();
    let data: Vec<Value> = entries
        .map(|(index, it)| json!({"index": index, "embedding": it}))
        .collect();
    ("200 OK", json!({"data": data}).to_string())
}

fn model() -> Endpoint {
    Endpoint::new(|_, request| embeddings(request))
}

fn ask_with(project: &Project, environment: &[(&str, &str)], question: &str) -> Outcome {
    let mut command = project.command();
    command
        .env("WIKIC_EMBED_MODEL", "mini")
        .envs(environment.iter().copied())
        .args(["--json", "--root", ".", "query", question]);
    Outcome::of(&mut command, "")
}

fn ask(project: &Project, model: &Endpoint, question: &str) -> Outcome {
    ask_with(project, &[("OPENAI_BASE_URL", &model.address)], question)
}

fn sent(model: &Endpoint) -> Vec<String> {
    model.requests().iter().flat_map(inputs).collect()
}

#[test]
fn a_question_in_other_words_finds_its_passage_at_either_kind_of_provider() {
    for variable in ["OPENAI_BASE_URL", "OLLAMA_HOST"] {
        let (project, model) = (Project::new(MINUTES), model());
        let ask = |question| ask_with(&project, &[(variable, &model.address)], question);
        let outcome = ask("combien d'argent reste-t-il");
        assert_eq!(
            outcome.json["hits"][0]["path"], "raw/a.md",
            "{}",
            outcome.text
        );
        assert_has(&outcome.text, &["budget is cut"]);
        assert_lacks(&outcome.text, &["not here", "lexical", "candidates"]);
        assert_has(&ask("zebras grazing quietly").text, &["Nothing found"]);
    }
}

#[test]
fn only_new_prose_is_sent_with_its_secrets_masked_and_only_if_a_model_is_named() {
    let (project, model) = (Project::new(MINUTES), model());
    let key = made_up_key();
    project.write(
        "wiki/keys.md",
        format!("# Key {key}\n\nIt is {key} today.\n"),
    );
    ask_with(
        &project,
        &[
            ("OPENAI_BASE_URL", &model.address),
            ("WIKIC_EMBED_MODEL", ""),
        ],
        "launch",
    );
    ask(&project, &model, "\"launch moves\"");
    assert!(model.requests().is_empty());

    ask(&project, &model, &format!("who has {key} now"));
    let first = sent(&model);
    assert_has(&first.concat(), &["today", "who has"]);
    assert_lacks(&first.concat(), &[&key, "confidential"]);
    project.replace("raw/a.md", "half", "a third");
    std::fs::rename(project.path("raw/b.md"), project.path("raw/c.md")).unwrap();
    assert_eq!(
        ask(&project, &model, "le lancement").json["hits"][0]["path"],
        "raw/c.md"
    );
    let later = &sent(&model)[first.len()..];
    assert_eq!(
        later,
        [
            "le lancement",
            "Monday Money\nThe budget is cut by a third."
        ]
    );
}

#[test]
fn a_provider_that_fails_gives_the_lexical_answer_and_says_so() {
    let project = Project::new(MINUTES);
    let lexical = project.ok(&["query", "when is the launch"]);
    for (reply, cause) in [
        (
            ("503 Down", "{\"error\": {\"message\": \"loading\"}}"),
            "loading",
        ),
        (("200 OK", "<html>"), "WIKIC_EMBED_MODEL"),
        (("200 OK", "{\"data\": [{\"embedding\": []}]}"), "no vector"),
    ] {
        let model = Endpoint::replying(vec![(reply.0, reply.1.to_owned())]);
        let text = ask(&project, &model, "when is the launch").text;
        assert_has(&text, &[&lexical, "the answer is lexical", cause]);
    }
    assert_has(
        &ask_with(&project, &[], "when is the launch").text,
        &[&lexical, "no provider"],
    );
}

#[test]
fn one_text_that_is_refused_and_a_damaged_cache_cost_nothing_else() {
    let project = Project::new(MINUTES);
    let model = Endpoint::new(|_, request| match request.text().contains("interviewed") {
        true => ("400 Bad", String::new()),
        false => embeddings(request),
    });
    for _ in 0..2 {
        let text = ask(&project, &model, "le lancement").text;
        assert_has(&text, &["moves to May"]);
        assert_lacks(&text, &["lexical"]);
        let cache = ignore::WalkBuilder::new(project.outside().join("cache"))
            .standard_filters(false)
            .build();
        let files = cache.map(|entry| entry.unwrap().into_path());
        let saved: Vec<_> = files
            .filter(|it| it.is_file() && it.to_string_lossy().contains("vectors-"))
            .collect();
        assert!(!saved.is_empty());
        saved
            .iter()
            .for_each(|path| std::fs::write(path, "damaged").unwrap());
    }
}

#[test]
fn a_query_does_not_wait_for_a_slow_model_and_a_server_goes_on_behind_it() {
    let project = Project::new(MINUTES);
    let (release, released) = mpsc::channel::<()>();
    let model = Endpoint::new(move |_, request| {
        if request.text().contains("interviewed") {
            let _ = released.recv();
        }
        embeddings(request)
    });
    let mut command = project.command();
    command
        .envs([("WIKIC_EMBED_MODEL", "mini"), ("WIKIC_PATIENCE_MS", "1500")])
        .env("OPENAI_BASE_URL", &model.address)
        .args(["serve", "--root", "."]);
    let mut server = Server::start(&mut command);
    let mut ask = || server.ok("query", json!({"question": "le lancement"}));
    assert_has(&ask(), &["no embeddings yet"]);
    drop(release);
    let answer = (0..10_000)
        .map(|_| ask())
        .find(|text| !text.contains("lexical"));
    assert_has(&answer.unwrap(), &["moves to May"]);
}

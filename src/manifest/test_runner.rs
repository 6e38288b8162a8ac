//! Narrows a project's test command to some of its test files.

use std::collections::BTreeSet;

use super::{Folder, first_capture, shell_word};

/// The runners of JavaScript that take files, each with how it is told to run them once.
const SCRIPT_RUNNERS: [(&str, &str); 9] = [
    ("vitest", "vitest run"),
    ("jest", "jest"),
    ("mocha", "mocha"),
    ("playwright", "playwright test"),
    ("ava", "ava"),
    ("tap", "tap"),
    ("tape", "tape"),
    ("jasmine", "jasmine"),
    ("uvu", "uvu"),
];
/// Options of those whose value is a path, and no test.
const PATH_OPTIONS: [&str; 8] = [
    "--require",
    "-r",
    "--config",
    "-c",
    "--root",
    "--project",
    "--import",
    "--loader",
];
const SCRIPT_EXTENSIONS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

/// A test command, by what it runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Runner {
    Pytest,
    /// Takes dotted names of modules.
    Unittest,
    /// The same, from the folder of the script.
    RunTests,
    Cargo,
    Go,
    Script,
    Rspec,
    Rake,
    Phpunit,
    Maven,
    Gradle,
    Dotnet,
    Swift,
}

/// How a command starts, what it runs, and the extensions of the tests that it finds.
const RUNNERS: &[(&str, Runner, &[&str])] = &[
    ("pytest", Runner::Pytest, &["py"]),
    ("python -m unittest", Runner::Unittest, &["py"]),
    ("python manage.py test", Runner::Unittest, &["py"]),
    ("python tests/runtests.py", Runner::RunTests, &["py"]),
    ("cargo test", Runner::Cargo, &["rs"]),
    ("go test", Runner::Go, &["go"]),
    ("npm ", Runner::Script, SCRIPT_EXTENSIONS),
    ("pnpm ", Runner::Script, SCRIPT_EXTENSIONS),
    ("yarn ", Runner::Script, SCRIPT_EXTENSIONS),
    ("bun ", Runner::Script, SCRIPT_EXTENSIONS),
    ("bundle exec rspec", Runner::Rspec, &["rb"]),
    ("bin/rails test", Runner::Rspec, &["rb"]),
    ("bundle exec rake", Runner::Rake, &["rb"]),
    ("vendor/bin/phpunit", Runner::Phpunit, &["php"]),
    ("composer ", Runner::Phpunit, &["php"]),
    ("mvn ", Runner::Maven, &["java", "kt"]),
    ("./mvnw ", Runner::Maven, &["java", "kt"]),
    ("gradle ", Runner::Gradle, &["java", "kt"]),
    ("./gradlew ", Runner::Gradle, &["java", "kt"]),
    ("dotnet test", Runner::Dotnet, &["cs"]),
    ("swift test", Runner::Swift, &["swift"]),
];

impl Runner {
    /// What `command` runs, if that finds tests in files with this extension.
    pub fn of(command: &str, extension: &str) -> Option<Self> {
        let (_, runner, extensions) = RUNNERS
            .iter()
            .find(|(start, ..)| command.starts_with(start))?;
        extensions.contains(&extension).then_some(*runner)
    }

    pub fn is_known(command: &str) -> bool {
        RUNNERS.iter().any(|(start, ..)| command.starts_with(start))
    }

    /// The options that keep a run to the tests of these names, where files cannot be chosen.
    pub fn choose_tests(self, names: &[&str]) -> Option<String> {
        if self != Self::Go || names.is_empty() {
            return None;
        }
        let pattern = format!("^({})$", names.join("|"));
        Some(format!("-run {}", shell_word(&pattern)))
    }

    /// What to type in the command's folder, from which `files` are given. `None` if it cannot be narrowed.
    pub fn narrow(self, command: &str, files: &[&str], folder: &dyn Folder) -> Option<String> {
        let paths = || words(files.iter().map(|file| as_argument(file)));
        let types = || files.iter().map(|file| stem(file));
        Some(match self {
            Self::Pytest | Self::Rspec => format!("{command} {}", paths()),
            Self::Unittest => format!("{command} {}", words(files.iter().map(|it| dotted(it)))),
            Self::RunTests => {
                let modules = files
                    .iter()
                    .map(|file| dotted(file.trim_start_matches("tests/")));
                format!("{command} {}", words(modules))
            }
            Self::Cargo => cargo(command, files, folder),
            Self::Go => format!(
                "go test {}",
                words(files.iter().map(|file| format!("./{}", parent(file))))
            ),
            Self::Script => format!("{} {}", script_runner(command, folder)?, paths()),
            Self::Rake => {
                let runs = files.iter().map(|file| shell_word(&as_argument(file)));
                let runs = runs.map(|file| format!("bundle exec ruby -Ilib -Itest {file}"));
                runs.collect::<Vec<_>>().join(" && ")
            }
            Self::Phpunit
                if command.starts_with("composer")
                    && !folder.mentions("composer.json", "phpunit") =>
            {
                return None;
            }
            Self::Phpunit => format!("vendor/bin/phpunit --filter {}", either(types(), "|")),
            // In a project of several modules, most have none of these tests.
            Self::Maven => format!(
                "{command} -Dtest={} -Dsurefire.failIfNoSpecifiedTests=false",
                either(types(), ",")
            ),
            Self::Gradle => gradle(command, files),
            Self::Dotnet => {
                let filters = types().map(|name| format!("FullyQualifiedName~{name}"));
                format!("{command} --filter {}", either(filters, "|"))
            }
            Self::Swift => format!("{command} --filter {}", either(types(), "|")),
        })
    }
}

/// Each once, and quoted for a shell.
fn words(words: impl Iterator<Item = String>) -> String {
    let mut seen = BTreeSet::new();
    let distinct = words.filter(|word| seen.insert(word.clone()));
    distinct
        .map(|word| shell_word(&word))
        .collect::<Vec<_>>()
        .join(" ")
}

/// A shell makes nothing of a colon.
fn task_word(word: &str) -> String {
    let parts: Vec<String> = word.split(':').map(shell_word).collect();
    parts.join(":")
}

fn either(names: impl Iterator<Item = impl Into<String>>, separator: &str) -> String {
    let mut seen = BTreeSet::new();
    let mut names: Vec<String> = names.map(Into::into).collect();
    names.retain(|name| seen.insert(name.clone()));
    shell_word(&names.join(separator))
}

/// A file's name must not be read as an option.
fn as_argument(file: &str) -> String {
    let prefix = if file.starts_with('-') { "./" } else { "" };
    format!("{prefix}{file}")
}

fn parent(file: &str) -> &str {
    file.rsplit_once('/').map_or("", |(parent, _)| parent)
}

fn stem(file: &str) -> &str {
    let name = file.rsplit('/').next().unwrap_or_default();
    name.split('.')
        .next()
        .unwrap_or_default()
        .trim_start_matches('-')
}

fn dotted(file: &str) -> String {
    let module = file.trim_end_matches(".py").trim_end_matches("/__init__");
    module.trim_start_matches('-').replace('/', ".")
}

/// The runner behind a package's script, with the script's options and without its paths.
fn script_runner(command: &str, folder: &dyn Folder) -> Option<String> {
    let package: serde_json::Value = serde_json::from_str(&folder.text("package.json")?).ok()?;
    let launcher = match command.split(' ').next()? {
        "npm" => "npx",
        "pnpm" => "pnpm exec",
        "bun" => "bunx",
        other => other,
    };
    let script = package["scripts"][command.rsplit(' ').next()?].as_str()?;
    for step in script.split(['&', ';', '|']) {
        let words: Vec<&str> = step.split_whitespace().collect();
        for (position, word) in words.iter().enumerate() {
            let rest = &words[position + 1..];
            if let Some((_, run)) = SCRIPT_RUNNERS.iter().find(|(name, _)| name == word) {
                let variables = words.iter().take_while(|word| is_variable(word));
                let variables: String = variables.map(|word| format!("{word} ")).collect();
                return Some(format!(
                    "{variables}{launcher} {run}{}",
                    options(rest, folder)
                ));
            }
            if (*word == "node" && rest.contains(&"--test"))
                || (*word == "bun" && rest.first() == Some(&"test"))
            {
                let verb = if *word == "bun" { " test" } else { "" };
                return Some(format!("{word}{verb}{}", options(rest, folder)));
            }
        }
    }
    // The script calls another. A runner that the package depends on is then the one.
    let (_, run) = SCRIPT_RUNNERS
        .iter()
        .find(|(name, _)| !package["devDependencies"][name].is_null())?;
    Some(format!("{launcher} {run}"))
}

fn is_variable(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, value)| {
        name.chars().all(|c| c.is_ascii_uppercase() || c == '_') && shell_word(value) == value
    })
}

/// Whether an option has no place in one run of a few files, which would miss any threshold of coverage.
fn is_for_whole_runs(option: &str) -> bool {
    option == "--run" || option.starts_with("--watch") || option.to_lowercase().contains("coverage")
}

/// Each with a space before it.
fn options(words: &[&str], folder: &dyn Folder) -> String {
    let mut kept = String::new();
    let mut previous = "";
    for word in words {
        let word = word.trim_matches(['"', '\'']);
        let is_path = word.contains('*') || folder.has(word);
        let is_value = previous.starts_with('-')
            && !previous.contains('=')
            && (!is_path || PATH_OPTIONS.contains(&previous));
        let is_option = word.starts_with('-');
        let option = if is_option { word } else { previous };
        let name = option.split('=').next().unwrap_or_default();
        if (is_option || is_value) && !is_for_whole_runs(name) {
            let quoted: Vec<String> = word.split('=').map(shell_word).collect();
            kept += &format!(" {}", quoted.join("="));
        }
        previous = word;
    }
    kept
}

/// One run for each crate's integration tests, and one for the tests among its sources.
fn cargo(command: &str, files: &[&str], folder: &dyn Folder) -> String {
    let mut runs: Vec<(String, Vec<String>)> = Vec::new();
    for file in files {
        let (home, inside) = crate_of(file, folder);
        let manifest = folder
            .text(&format!("{home}Cargo.toml"))
            .unwrap_or_default();
        let mut run = "cargo test".to_owned();
        if let Some(name) = first_capture(r#"(?ms)^\[package\].*?^name *= *"([^"]+)""#, &manifest)
            && (!home.is_empty() || command.contains("--workspace"))
        {
            run += &format!(" -p {}", shell_word(&name));
        }
        if first_capture(r"(?m)^(full) *=", &manifest).is_some() {
            run += " --features full";
        }
        let argument = match inside.split_once('/') {
            Some(("tests", rest)) => format!(
                "--test {}",
                shell_word(stem(rest.split('/').next().unwrap_or_default()))
            ),
            _ => {
                run += if folder.has(&format!("{home}src/lib.rs")) {
                    " --lib --"
                } else {
                    " --bins --"
                };
                task_word(&module_filter(inside))
            }
        };
        match runs.iter_mut().find(|(known, _)| *known == run) {
            Some((_, arguments)) if arguments.contains(&argument) => {}
            Some((_, arguments)) => arguments.push(argument),
            None => runs.push((run, vec![argument])),
        }
    }
    let runs = runs
        .iter()
        .map(|(run, arguments)| format!("{run} {}", arguments.join(" ")));
    runs.collect::<Vec<_>>().join(" && ")
}

/// The folder of the nearest manifest, with its slash, and the path from there.
fn crate_of<'a>(file: &'a str, folder: &dyn Folder) -> (&'a str, &'a str) {
    let mut splits = file
        .rmatch_indices('/')
        .map(|(at, _)| file.split_at(at + 1));
    splits
        .find(|(home, _)| folder.has(&format!("{home}Cargo.toml")))
        .unwrap_or(("", file))
}

/// `routing::tests` for `src/routing/tests/mod.rs`.
fn module_filter(file: &str) -> String {
    let module = file
        .trim_start_matches("src/")
        .trim_end_matches(".rs")
        .trim_end_matches("/mod");
    match module {
        "lib" | "main" => "tests".to_owned(),
        _ => module.trim_start_matches('-').replace('/', "::"),
    }
}

/// Gradle fails a module in which a filter matches nothing, so each module gets its own.
fn gradle(command: &str, files: &[&str]) -> String {
    let module_of = |file: &str| {
        file.split_once("src/")
            .map_or(String::new(), |(module, _)| module.replace('/', ":"))
    };
    let modules: BTreeSet<String> = files.iter().map(|file| module_of(file)).collect();
    let mut line = command.split(' ').next().unwrap_or_default().to_owned();
    for module in modules {
        line += &format!(" {}", task_word(&format!(":{module}test")));
        for file in files.iter().filter(|file| module_of(file) == module) {
            line += &format!(" --tests {}", shell_word(stem(file)));
        }
    }
    line
}

//! `pyproject.toml`, `setup.py` and `setup.cfg`.

use toml::{Table, Value};

use super::{Beside, Manifest, captured};

pub fn pyproject(text: &str, beside: Beside) -> Option<Manifest> {
    let file: Table = toml::from_str(text).ok()?;
    let project = file
        .get("project")
        .or_else(|| file.get("tool")?.get("poetry"));
    let field = |key| Some(project?.get(key)?.as_str()?.to_owned());
    let mut manifest = Manifest {
        name: field("name"),
        version: field("version"),
        description: field("description"),
        ..Manifest::default()
    };
    let requirements = project
        .and_then(|it| it.get("dependencies")?.as_array())
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    manifest.dependencies = requirements
        .filter_map(|it| {
            it.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
                .next()
        })
        .map(str::to_owned)
        .collect();
    let module_files = |module: &str| {
        ["", "src/"]
            .iter()
            .flat_map(|top| {
                [".py", "/__init__.py"].map(|end| format!("{top}{}{end}", module.replace('.', "/")))
            })
            .collect()
    };
    manifest.entries.extend(manifest.name.iter().map(|name| {
        (
            "package".to_owned(),
            module_files(&name.to_lowercase().replace('-', "_")),
        )
    }));
    for (name, target) in project
        .and_then(|it| it.get("scripts")?.as_table())
        .into_iter()
        .flatten()
    {
        manifest.entries.extend(
            target
                .as_str()
                .and_then(|it| it.split(':').next())
                .map(|module| (format!("command {name}"), module_files(module))),
        );
    }
    let manifest = with_tests(manifest, text, beside);
    Some(if text.contains("[tool.ruff") {
        manifest.with("Lint", "ruff check")
    } else {
        manifest
    })
}

pub fn setup(text: &str, beside: Beside) -> Option<Manifest> {
    let field = |key: &str| {
        captured(
            &format!(r#"(?m)(?:^|[ (]){key}\s*=\s*["']([^"'\n]+)["']"#),
            text,
        )
        .or_else(|| captured(&format!(r"(?m)^{key} = ([\w .,-]+)$"), text))
    };
    Some(with_tests(
        Manifest {
            name: field("name"),
            description: field("description"),
            ..Manifest::default()
        },
        text,
        beside,
    ))
}

fn with_tests(manifest: Manifest, text: &str, beside: Beside) -> Manifest {
    let uses_pytest = text.contains("pytest")
        || ["pytest.ini", "conftest.py", "tests/conftest.py"]
            .into_iter()
            .any(beside);
    let runners = [
        ("tests/runtests.py", "python tests/runtests.py"),
        ("manage.py", "python manage.py test"),
        ("tox.ini", "tox"),
        ("tests/__init__.py", "python -m unittest"),
    ];
    match runners.into_iter().find(|(file, _)| beside(file)) {
        _ if uses_pytest => manifest.with("Test", "pytest"),
        Some((_, command)) => manifest.with("Test", command),
        None => manifest,
    }
}

//! Manifests of which a few patterns tell all that is needed.

use super::{Beside, Manifest, all_captured, captured};

pub fn go(text: &str, _: Beside) -> Option<Manifest> {
    let dependencies = all_captured(r"(?m)^(?:require)?\s+(\S+) v\S+$", text);
    Some(
        Manifest {
            name: captured(r"(?m)^module (\S+)", text),
            dependencies,
            ..Manifest::default()
        }
        .with("Test", "go test ./...")
        .with("Build", "go build ./..."),
    )
}

pub fn gem(text: &str, beside: Beside) -> Option<Manifest> {
    let field = |key: &str| captured(&format!(r#"\.{key}\s*=\s*["']([^"']+)"#), text);
    let entries = field("name")
        .map(|name| ("library".to_owned(), vec![format!("lib/{name}.rb")]))
        .into_iter()
        .collect();
    let dependencies = all_captured(r#"add_(?:runtime_)?dependency[ (]+["']([^"']+)"#, text);
    let manifest = Manifest {
        name: field("name"),
        description: field("summary"),
        entries,
        dependencies,
        ..Manifest::default()
    };
    Some(manifest.with(
        "Test",
        if beside(".rspec") {
            "bundle exec rspec"
        } else {
            "bundle exec rake test"
        },
    ))
}

pub fn maven(text: &str, beside: Beside) -> Option<Manifest> {
    let own = text
        .split("</parent>")
        .last()?
        .split("<dependenc")
        .next()?
        .split("<build>")
        .next()?;
    let field = |tag: &str| captured(&format!("<{tag}>([^<]+)<"), own);
    let maven = if beside("mvnw") { "./mvnw" } else { "mvn" };
    Some(
        Manifest {
            name: field("artifactId"),
            description: field("description"),
            ..Manifest::default()
        }
        .with("Test", format!("{maven} test"))
        .with("Build", format!("{maven} package")),
    )
}

pub fn gradle(_: &str, beside: Beside) -> Option<Manifest> {
    let gradle = if beside("gradlew") {
        "./gradlew"
    } else {
        "gradle"
    };
    Some(
        Manifest::default()
            .with("Test", format!("{gradle} check"))
            .with("Build", format!("{gradle} build")),
    )
}

pub fn swift(text: &str, _: Beside) -> Option<Manifest> {
    Some(
        Manifest {
            name: captured(r#"name:\s*"([^"]+)""#, text),
            ..Manifest::default()
        }
        .with("Test", "swift test")
        .with("Build", "swift build"),
    )
}

pub fn dotnet(text: &str, _: Beside) -> Option<Manifest> {
    let (name, description) = (
        captured("<(?:AssemblyName|PackageId)>([^<$]+)<", text),
        captured("<Description>([^<]+)<", text),
    );
    Some(
        Manifest {
            name,
            description,
            ..Manifest::default()
        }
        .with("Test", "dotnet test")
        .with("Build", "dotnet build"),
    )
}

pub fn cmake(text: &str, _: Beside) -> Option<Manifest> {
    let manifest = Manifest {
        name: captured(r"(?im)^project\s*\(\s*([\w-]+)", text),
        ..Manifest::default()
    }
    .with("Build", "cmake -B build && cmake --build build");
    Some(
        if ["enable_testing", "CTest", "add_test"]
            .iter()
            .any(|mark| text.contains(mark))
        {
            manifest.with("Test", "ctest --test-dir build")
        } else {
            manifest
        },
    )
}

pub fn make(text: &str, _: Beside) -> Option<Manifest> {
    let targets = all_captured(r"(?m)^([a-z]+):", text);
    let known = [
        ("Test", "test"),
        ("Test", "check"),
        ("Build", "build"),
        ("Build", "all"),
        ("Lint", "lint"),
    ]
    .into_iter();
    Some(
        known
            .filter(|(_, name)| targets.iter().any(|it| it == name))
            .fold(Manifest::default(), |it, (purpose, name)| {
                it.with(purpose, format!("make {name}"))
            }),
    )
}

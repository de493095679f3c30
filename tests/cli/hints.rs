//! Hints and descriptions name only the tools and arguments that the client's listing has.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;
use crate::server::Server;

/// Calls that fail or are cut, and so give advice.
fn calls_that_get_hints() -> Value {
    json!([
        ["symbol.search", {"query": "step", "limit": 1}],
        ["symbol.getCard", {"symbolId": "Parcel.weight"}],
        ["symbol.getCard", {"symbolId": "setp1"}],
        ["symbol.getCard", {"symbolId": "twin"}],
        ["symbol.getCard", {"symbolId": "hub"}],
        ["symbol.getCards", {"symbolIds": ["Parcel.weight", "twin"]}],
        ["symbol.getCallers", {"symbolId": "hub", "limit": 1}],
        ["symbol.getCallers", {"symbolId": "Box.open"}],
        ["symbol.getReferences", {"symbolId": "hub", "limit": 1}],
        ["file.summary", {"symbolId": "steps.py"}],
        ["slice.build", {"entrySymbols": ["hub", "step1", "step2"], "budget": {"maxCards": 1}}],
        ["slice.build", {"taskText": "step hub", "budget": 200}],
        ["slice.refresh", {"sliceHandle": "abcd"}],
        ["slice.spillover.get", {}],
        ["context", {"taskText": "step hub", "budget": 150}],
        ["context", {"taskText": "step hub"}],
        ["code.getSkeleton", {"symbolId": "steps.py", "maxLines": 3}],
        ["code.getHotPath", {"symbolId": "step7", "identifiersToFind": ["hub"]}],
        ["code.needWindow", {"symbolId": "step8", "reason": "hub", "expectedLines": 2, "identifiersToFind": ["hub"]}],
        ["code.read", {"file": "steps.py"}],
        ["code.read", {"file": "nowhere.py"}],
        ["code.read", {}],
        ["search_code", {"pattern": "hub", "limit": 1}],
        ["search_code", {"pattern": "h.b"}],
        ["search_code", {"pattern": "HUB"}],
        ["search_code", {"pattern": "hub", "filePattern": "part1"}],
        ["search_graph", {"namePattern": "step", "limit": 1}],
        ["trace_call_path", {"functionName": "step1", "to": "step2"}],
        ["trace_call_path", {"functionName": "table:none"}],
        ["query_graph", {"query": "RETURN $x"}],
        ["get_architecture", {}],
        ["repo.overview", {"maxTokens": 50}],
        ["repo.overview", {"maxDirectories": 1}],
        ["memory.query", {"memoryId": "none"}],
        ["memory.remove", {}],
        ["workflow", {}],
        ["workflow", {"steps": [{"fn": "get_code_snippet", "args": {"symbolId": "nothing"}}, {"fn": "find"}]}],
    ])
}

fn wide_repository() -> Sandbox {
    let steps: String = (0..400).map(|number| format!("def step{number}():\n    hub()\n\n")).collect();
    let start = "def hub(): pass\n\nclass Box:\n    def open(self): pass\n\ndef use(thing):\n    thing.open()\n\n";
    let sandbox = Sandbox::folder(&[("steps.py", &(start.to_owned() + &steps))]);
    for number in 0..30 {
        sandbox.write(&format!("part{number}/twin.py"), "def twin(): pass\n\nclass Door:\n    def open(self): pass\n");
    }
    sandbox.sdl("build");
    sandbox
}

fn words_of(text: &str) -> BTreeSet<String> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(\.\w+)*").unwrap());
    WORD.find_iter(text).map(|word| word.as_str().to_owned()).collect()
}

/// The names of tools and actions in a listing, and those of their arguments that are no ordinary words.
fn names_in(listing: &Value) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for tool in listing["tools"].as_array().unwrap() {
        let properties = &tool["inputSchema"]["properties"];
        names.extend(words_of(&format!("{} {}", tool["name"], properties["action"]["enum"])));
        let arguments = properties.as_object().unwrap().keys();
        let is_distinctive = |name: &&String| name.contains(char::is_uppercase) || *name == "cursor";
        names.extend(arguments.filter(is_distinctive).cloned());
    }
    names.retain(|name| !matches!(name.as_str(), "null" | "context"));
    names
}

#[test]
fn hints_name_only_what_is_listed() {
    let sandbox = wide_repository();
    let start = |flags: &str| Server::start(&sandbox, &format!("--write-memories {flags}"));
    let listing_of = |flags: &str| start(flags).ask("tools/list", json!({}));
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "", "version": ""}});
    let all_names = &names_in(&listing_of("--tools flat")) | &names_in(&listing_of("--tools gateway"));

    for (listing_flag, search) in
        [("--tools flat", "sdl_symbol_search"), ("--tools gateway", "sdl_query symbol.search")]
    {
        let listing = listing_of(listing_flag);
        let mut listed = names_in(&listing);
        listed.extend(words_of(&listing.to_string()).into_iter().filter(|word| !word.contains(['.', '_'])));
        let mut texts = vec![listing.to_string()];
        for ladder in ["warn", "enforce"] {
            let mut server = start(&format!("{listing_flag} --ladder {ladder}"));
            texts.push(server.ask("initialize", hello.clone())["instructions"].as_str().unwrap().to_owned());
            for call in calls_that_get_hints().as_array().unwrap() {
                let (Ok(text) | Err(text)) = server.call(call[0].as_str().unwrap(), call[1].clone());
                texts.push(text);
            }
        }
        // A line such as `code.getSkeleton:` labels a part of a reply, and advises nothing.
        let is_label = |line: &str| line.strip_suffix(':').is_some_and(|name| all_names.contains(name));
        let unlisted = &all_names - &listed;
        let mut faults: BTreeSet<&str> = texts.iter().flat_map(|text| text.lines()).collect();
        faults.retain(|line| !is_label(line) && !words_of(line).is_disjoint(&unlisted));
        assert!(faults.is_empty(), "with {listing_flag}: {faults:#?}");
        assert!(texts.iter().any(|text| text.contains(&format!("find its id with {search}"))));
    }
}

#[test]
fn the_name_of_a_tool_in_the_repository_stays_as_it_is() {
    let line = "# Call symbol.search or sdl_symbol_getCard here.";
    let sandbox = Sandbox::folder(&[("a.py", &format!("def f():\n    {line}\n    pass\n"))]);
    sandbox.sdl("build");
    for flags in ["--tools flat", "--tools gateway"] {
        let mut server = Server::start(&sandbox, flags);
        assert!(server.call("code.read", json!({"file": "a.py"})).unwrap().contains(line));
        assert!(server.call("search_code", json!({"pattern": "here"})).unwrap().contains(line));
    }
}

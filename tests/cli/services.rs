//! Clients, environment variables and deployment: in the graph, and in a delta.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, column};

const SERVER: &str = "import os\nfrom flask import Flask\napp = Flask(__name__, static_folder=None)\n\n\
    def price(id):\n    # os.getenv('IN_A_COMMENT')\n    return os.environ['CURRENCY']\n\n\
    @app.get('/api/items/<id>')\ndef item(id):\n    return price(id)\n\n@app.get('/api/items/top')\ndef top(): pass\n";
const CLIENT: &str = "const { API_URL } = process.env;\nexport function load(id) {\n  return fetch(`${API_URL}/api/items/${id}?full=1`);\n}\n\
    export function best() {\n  return axios.get('/items/top');\n}\nexport function save() {\n  return fetch('/api/items/1', {method: 'POST'});\n}\n\
    export function foreign() {\n  return fetch('https://example.com/api/items/1');\n}\n";
const COMPOSE: &str = "x-common: &common\n  environment:\n    - CURRENCY=hunter2\nservices:\n  web:\n    <<: *common\n    build: .\n    image: shop/web:1\n    \
    depends_on: [db]\n  db:\n    image: postgres:17\n";
const KUBERNETES: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  template:\n    metadata:\n      labels: {app: web, tier: front}\n    \
    spec:\n      containers:\n        - image: shop/web:2\n          envFrom: [{configMapRef: {name: settings}}]\n---\n\
    apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  selector: {app: web}\n---\n\
    apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {API_URL: hunter2}\n---\nkind: {{ .Kind }\n";
const SHOP: [(&str, &str); 8] = [
    ("server.py", SERVER),
    ("client.js", CLIENT),
    ("tests/test_items.py", "def test_item(client):\n    client.get('/api/items/7')\n"),
    (
        "Dockerfile",
        "FROM python:3.13 AS base\nenv PORT=80 \\\n  # why\n  MODE=\"hunter2 A=b\"\nFROM base\nCMD [\"python\", \"server.py\"]\n",
    ),
    ("compose.yaml", COMPOSE),
    ("k8s/base/web.yaml", KUBERNETES),
    ("k8s/base/kustomization.yaml", "resources:\n- web.yaml\n"),
    ("k8s/live/kustomization.yaml", "resources: [../base]\n"),
];

fn links(folder: &Sandbox, kind: &str) -> Vec<String> {
    let query = format!("MATCH (a)-[:{kind}]->(b) RETURN id(a) + ' > ' + id(b) AS link ORDER BY link");
    let rows = folder.call("query_graph", json!({"query": query}))["rows"].take();
    rows.as_array().unwrap().iter().map(|row| row[0].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_request_reaches_the_most_exact_route_with_its_method_on_our_own_host() {
    let folder = Sandbox::folder(&SHOP);
    folder.sdl("build");
    assert_eq!(
        links(&folder, "HTTP_CALLS"),
        [
            "client.js:best > server.py:GET /api/items/top",
            "client.js:load > server.py:GET /api/items/<id>",
            "tests/test_items.py:test_item > server.py:GET /api/items/<id>",
        ]
    );
    let chain =
        folder.call("trace_call_path", json!({"function_name": "load", "to": "price", "mode": "cross_service"}));
    assert_eq!(chain["path"], json!(["client.js:load", "server.py:item", "server.py:price"]));
}

#[test]
fn resources_and_variables_are_linked_however_the_files_are_saved() {
    let saved: Vec<String> =
        SHOP.iter().map(|(_, text)| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"))).collect();
    for files in [SHOP.to_vec(), SHOP.iter().zip(&saved).map(|((path, _), text)| (*path, text.as_str())).collect()] {
        let folder = Sandbox::folder(&files);
        folder.sdl("build");
        assert_eq!(
            links(&folder, "DEPENDS_ON"),
            [
                "Dockerfile:Dockerfile > image:python",
                "Dockerfile:Dockerfile > server.py:",
                "compose.yaml:ComposeService/db > image:postgres",
                "compose.yaml:ComposeService/web > Dockerfile:Dockerfile",
                "compose.yaml:ComposeService/web > compose.yaml:ComposeService/db",
                "k8s/base/kustomization.yaml:Kustomization > k8s/base/web.yaml:ConfigMap/settings",
                "k8s/base/kustomization.yaml:Kustomization > k8s/base/web.yaml:Deployment/web",
                "k8s/base/kustomization.yaml:Kustomization > k8s/base/web.yaml:Service/web",
                "k8s/base/web.yaml:Deployment/web > compose.yaml:ComposeService/web",
                "k8s/base/web.yaml:Deployment/web > k8s/base/web.yaml:ConfigMap/settings",
                "k8s/base/web.yaml:Service/web > k8s/base/web.yaml:Deployment/web",
                "k8s/live/kustomization.yaml:Kustomization > k8s/base/kustomization.yaml:Kustomization",
            ]
        );
        assert_eq!(links(&folder, "CONFIGURES"), ["client.js: > env:API_URL", "server.py:price > env:CURRENCY"]);
        assert_eq!(
            links(&folder, "DECLARES"),
            [
                "Dockerfile:Dockerfile > env:MODE",
                "Dockerfile:Dockerfile > env:PORT",
                "compose.yaml:ComposeService/web > env:CURRENCY",
                "k8s/base/web.yaml:ConfigMap/settings > env:API_URL",
            ]
        );
        assert!(
            folder
                .sdl("architecture resources")
                .contains("without 1 manifest of no plain YAML, such as k8s/base/web.yaml:24")
        );
        assert!(!folder.sdl("architecture variables --json").contains("hunter2"));
    }
}

fn variables_in(files: &[(&str, &str)]) -> Value {
    let folder = Sandbox::folder(files);
    folder.sdl("build");
    folder.call("search_graph", json!({"label": "EnvVar"}))["results"].take()
}

#[test]
fn reads_of_variables_are_found_in_each_language() {
    let found = variables_in(&[
        ("a.go", "package a\nconst Mode = \"IN_GO\"\nfunc f() { os.Getenv(Mode) }\n"),
        ("a.rs", "fn f() { std::env::var(\"IN_RUST\"); let _ = \"env::var('IN_A_STRING')\"; }\n"),
        ("A.java", "class A { String s = System.getenv(\"IN_JAVA\"); }\n"),
        ("a.c", "void f() { getenv(\"IN_C\"); }\n"),
        ("a.rb", "ENV.fetch('IN_RUBY')\nENV['ONLY_SET'] = 'x'\n"),
        ("a.ts", "const a = import.meta.env.IN_VITE + process.env['IN_NODE'];\n"),
        (".env.example", "# Copy me\nexport IN_TEMPLATE=\n"),
    ]);
    assert_eq!(
        column(&found, "name"),
        ["IN_C", "IN_GO", "IN_JAVA", "IN_NODE", "IN_RUBY", "IN_RUST", "IN_TEMPLATE", "IN_VITE"]
    );
}

#[test]
fn the_keys_of_a_request_are_not_variables() {
    let wsgi = "import os\ndef app(environ, request):\n    environ['REQUEST_METHOD'], request.environ.get('RAW_URI')\n    \
        os.environ['SERVER_NAME']\n";
    let found = variables_in(&[
        ("wsgi.py", wsgi),
        ("rack.rb", "def call(env)\n  env['PATH_INFO']\nend\n"),
        ("imported.py", "from os import (\n    environ,\n)\nenviron['IMPORTED']\n"),
        ("default.py", "import os\ndef f(environ=os.environ):\n    environ.get('DEFAULT')\n"),
        ("alias.js", "const env = process.env;\nenv['SERVER_PORT'];\n"),
        ("worker.js", "function f(env) { env['TOKEN']; process.env['HTTP_PROXY']; }\n"),
    ]);
    assert_eq!(column(&found, "name"), ["DEFAULT", "HTTP_PROXY", "IMPORTED", "SERVER_NAME", "SERVER_PORT", "TOKEN"]);
}

#[cfg(feature = "all-languages")]
#[test]
fn reads_of_variables_are_found_in_less_usual_forms() {
    let found = variables_in(&[
        ("a.clj", "(System/getenv \"CLOJURE\")\n"),
        ("a.dart", "final a = Platform.environment['DART'];\n"),
        ("a.hs", "main = getEnv \"HASKELL\"\n"),
        ("A.java", "class A { String s = System.getenv().get(\"JAVA\"); }\n"),
        ("a.pl", "use strict;\nmy $a = $ENV{PERL};\n$ENV{ONLY_SET} = 1;\n"),
        ("a.ps1", "$a = $env:POWERSHELL\n"),
        ("a.r", "a <- Sys.getenv(\"R\")\n"),
        ("a.py", "os.getenv('http_proxy')\nenv['key']\n'os.getenv(\"IN_A_STRING\")'\n"),
    ]);
    assert_eq!(column(&found, "name"), ["CLOJURE", "DART", "HASKELL", "JAVA", "PERL", "POWERSHELL", "R", "http_proxy"]);
}

#[test]
fn the_blast_radius_and_the_tests_follow_a_route_to_its_clients() {
    let repository = Sandbox::repository(&SHOP);
    repository.commit(&[("server.py", &SERVER.replace("os.environ['CURRENCY']", "os.environ['CURRENCY'] * 2"))]);
    let pack = repository.json("delta HEAD~1..HEAD --format json");
    let client =
        pack["blastRadius"].as_array().unwrap().iter().find(|each| each["symbol"] == "client.js:load").unwrap();
    assert_eq!(client["via"], json!(["server.py:item", "server.py:price"]));
    assert!(column(&pack["blastRadius"], "symbol").contains(&"compose.yaml:ComposeService/web"));
    assert_eq!(column(&pack["tests"], "symbol"), ["tests/test_items.py:test_item"]);
    assert_eq!([&pack["routes"], &pack["variables"], &pack["resources"]], [&json!([]); 3]);
}

#[test]
fn a_delta_lists_routes_variables_and_resources_with_what_used_them() {
    let repository = Sandbox::repository(&SHOP);
    let (server, compose) = (SERVER.replace("items/top", "best"), COMPOSE.replace("CURRENCY", "MONEY"));
    repository.commit(&[("server.py", &server), ("compose.yaml", &compose)]);
    let pack = repository.json("delta HEAD~1..HEAD --format json");
    let changes =
        |list: &str| column(&pack[list], "change").into_iter().zip(column(&pack[list], "name")).collect::<Vec<_>>();
    assert_eq!(changes("routes"), [("added", "GET /api/best"), ("removed", "GET /api/items/top")]);
    assert_eq!(changes("variables"), [("modified", "CURRENCY"), ("added", "MONEY")]);
    assert_eq!(changes("resources"), [("modified", "ComposeService/web")]);
    let exposed = column(&pack["blastRadius"], "symbol");
    for id in ["client.js:best", "server.py:price", "k8s/base/web.yaml:Deployment/web"] {
        assert!(exposed.contains(&id), "{id} is not in {exposed:?}");
    }
    assert!(repository.sdl("delta HEAD~1..HEAD").contains("- route GET /api/items/top (server.py:13)"));
    assert_eq!(repository.index("HEAD"), repository.index("HEAD --no-reuse"));
}

#[test]
fn aliases_that_multiply_are_refused() {
    let levels: String =
        (1..30).map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1)).collect();
    let folder = Sandbox::folder(&[("compose.yaml", &format!("a0: &a0 x\n{levels}services:\n  web: *a29\n"))]);
    folder.sdl("build");
    assert!(folder.sdl("architecture resources").contains("without 1 manifest"));
}

const CARTS: [(&str, &str); 6] = [
    ("report.py", "def prices(db):\n    db.execute('SELECT id FROM prices')\n"),
    (
        "hook.js",
        "export function useCart() {\n  const add = () => fetch('/api/carts', { method: 'POST' });\n  return { add };\n}\n",
    ),
    ("schema.sql", "CREATE TABLE carts (id integer);\nCREATE TABLE prices (id integer);\n"),
    (
        "server.py",
        "from flask import Flask\napp = Flask(__name__)\n\ndef save(db):\n    db.execute('INSERT INTO carts (id) VALUES (1)')\n\n\
         @app.post('/api/carts')\ndef create(db):\n    db.execute('SELECT id FROM prices')\n    save(db)\n",
    ),
    ("http.js", "export function send(path, options) {\n  return fetch(`/api${path}`, options);\n}\n"),
    (
        "form.js",
        "import { send } from './http';\nexport function onClick() {\n  send('/carts', { method: 'POST' });\n}\n",
    ),
];

#[test]
fn one_trace_leads_from_an_event_to_its_tables() {
    let folder = Sandbox::folder(&CARTS);
    folder.sdl("build");
    let traced = folder.call_text("trace_call_path", json!({"functionName": "onClick", "mode": "cross_service"}));
    let ways = "WRITES table:carts by POST /api/carts > server.py:create > save L5\nREADS table:prices\n";
    assert!(traced.contains(ways) && !traced.contains("http.js"), "{traced}");
    let listed = json!({"functionName": "onClick", "mode": "cross_service", "depth": 3});
    assert!(folder.call_text("trace_call_path", listed).contains(">1 http.js:send"));
    let hook = folder.call_text("trace_call_path", json!({"functionName": "useCart", "mode": "cross_service"}));
    assert!(hook.contains("WRITES table:carts by useCart.add > POST /api/carts"), "{hook}");

    let read =
        folder.call_text("trace_call_path", json!({"functionName": "report.py:prices", "mode": "cross_service"}));
    assert!(read.contains("no write to a table was found\nREADS table:prices L2\n"), "{read}");

    let chain = folder.call("trace_call_path", json!({"functionName": "onClick", "to": "table:Carts"}));
    assert_eq!(chain["path"], json!(["form.js:onClick", "server.py:create", "server.py:save", "table:carts"]));
    let users = folder.call("trace_call_path", json!({"functionName": "table:carts"}));
    assert_eq!(
        column(&users["results"], "symbolId"),
        ["server.py:save", "server.py:create", "form.js:onClick", "hook.js:useCart.add"]
    );

    let plain = folder.call_text("trace_call_path", json!({"functionName": "onClick"}));
    assert!(plain.contains("which mode cross_service follows") && !plain.contains("table:"), "{plain}");
}

#[test]
fn a_framework_whose_routes_are_not_read_is_named() {
    let folder = Sandbox::folder(&[
        ("app.py", "import tornado.web\n"),
        ("package.json", r#"{"dependencies": {"astro": "5.0.0", "gatsby-link": "5.0.0"}}"#),
        ("examples/app.py", "import sanic\n"),
    ]);
    folder.sdl("build");
    let routes = folder.call("get_architecture", json!({"aspects": ["routes"]}));
    assert_eq!(routes["unreadFrameworks"], json!(["Astro", "Tornado"]));
    let overview = folder.call_text("get_architecture", json!({}));
    assert!(overview.contains("without those of Astro and Tornado"), "{overview}");
}

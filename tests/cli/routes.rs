//! Routes in each framework, and the calls that reach them.

use serde_json::json;

use crate::sandbox::Sandbox;

/// Each of `expected` is a method, a path, and the handler's id or `-`.
#[track_caller]
fn assert_routes(files: &[(&str, &str)], expected: &str) {
    let folder = Sandbox::folder(files);
    folder.sdl("build");
    let listed = folder.call("get_architecture", json!({"aspects": ["routes"]}));
    let show = |route: &serde_json::Value| {
        ["method", "path", "handler"].map(|key| route[key].as_str().unwrap_or("-")).join(" ")
    };
    let found: Vec<String> = listed["routes"].as_array().unwrap().iter().map(show).collect();
    assert_eq!(found, expected.trim().lines().map(str::trim).collect::<Vec<_>>());
}

#[test]
fn flask_blueprints_nest_and_a_registration_replaces_their_prefix() {
    let app = "from flask import Flask\nfrom .auth import bp as auth\nfrom . import shop\n\n\
        def create():\n    app = Flask(__name__)\n    app.register_blueprint(auth)\n    \
        app.register_blueprint(shop.bp, url_prefix='/store')\n\n    @app.get('/')\n    def home(): pass\n";
    let auth = "from flask import Blueprint\nbp = Blueprint('auth', __name__, url_prefix='/auth')\n";
    let views = "from unittest import mock\nfrom .auth import bp\n\n@bp.route('/login', methods=('GET', 'post'))\ndef login(): pass\n\n\
        @mock.patch('os.getcwd')\ndef other(): pass\n";
    let shop = "from flask import Blueprint\nfrom flask.views import MethodView\nbp = Blueprint('shop', __name__, url_prefix='/shop')\n\
        items = Blueprint('items', __name__, url_prefix='/items')\nbp.register_blueprint(items)\n\n\
        class Item(MethodView):\n    def delete(self, id): pass\n\nitems.add_url_rule('/<int:id>', view_func=Item.as_view('item'))\n";
    assert_routes(
        &[("web/__init__.py", app), ("web/auth.py", auth), ("web/views.py", views), ("web/shop.py", shop)],
        "GET / web/__init__.py:create.home
         GET /auth/login web/views.py:login
         POST /auth/login web/views.py:login
         GET /static/<path:filename> -
         DELETE /store/items/<int:id> web/shop.py:Item",
    );
}

#[test]
fn fastapi_prefixes_add_up() {
    let main = "from fastapi import FastAPI\nfrom routers import users\nAPI = '/api'\napp = FastAPI()\n\
        app.include_router(users.router, prefix=f'{API}/v1')\n";
    let users = "from fastapi import APIRouter\nrouter = APIRouter(prefix='/users')\n\n@router.get('/')\nasync def every(): pass\n\n\
        @router.put(\n    '/{id}',\n)\ndef change(id): pass\n";
    assert_routes(
        &[("main.py", main), ("routers/__init__.py", ""), ("routers/users.py", users)],
        "GET /api/v1/users/ routers/users.py:every
         PUT /api/v1/users/{id} routers/users.py:change",
    );
}

#[test]
fn django_includes_modules_lists_and_variables() {
    let site = "from django.urls import include, path, re_path\nfrom blog import views\nextra = [path('feed/', views.feed)]\n\
        urlpatterns = [\n  path('blog/', include('blog.urls')),\n  path('x/', include(extra)),\n]\n\
        urlpatterns += [re_path(r'^old/', include([re_path(r'^(?P<id>\\d+)$', views.feed)]))]\n";
    let urls = "from django.urls import path\nfrom . import views\nurlpatterns = [\n  path('', login_required(views.feed)),\n  \
        path('<int:id>/', views.Post.as_view(), name='post'),\n]\n";
    let views = "def feed(request): pass\nclass Post:\n    def get(self, request): pass\n";
    assert_routes(
        &[("site/urls.py", site), ("blog/__init__.py", ""), ("blog/urls.py", urls), ("blog/views.py", views)],
        r"ANY /blog/ blog/views.py:feed
          ANY /blog/<int:id>/ blog/views.py:Post
          ANY /old/(?P<id>\d+) blog/views.py:feed
          ANY /x/feed/ blog/views.py:feed",
    );
}

#[test]
fn express_routers_are_followed_through_require_and_import() {
    let app = "const express = require('express');\nconst users = require('./users');\nconst app = module.exports = express();\n\
        app.get('view engine');\napp.use('/users', check, users);\napp.use('/api', require('./api'));\n\
        app.get(['/', '/home'], (req, res) => res.end());\nrequire('./extra')(app);\ncache.get('/key', load);\n";
    let users = "const router = require('express').Router();\nconst actions = require('./actions');\n\
        router.route('/:id')\n  .get(actions.show)\n  .delete(wrap(actions.remove));\nrouter.post('/', actions.show);\nmodule.exports = router;\n";
    let api = "import { Router } from 'express';\nimport tags from './tags';\nconst inner = Router().use('/tags', tags);\n\
        export default Router().use('/v1', inner);\n";
    let tags = "import express from 'express';\nconst r = express.Router();\nfunction list() {}\nr.all('/top', list);\nexport default r;\n";
    assert_routes(
        &[
            ("app.js", app),
            ("users.js", users),
            ("actions.js", "exports.show = function () {};\nexports.remove = () => {};\n"),
            ("api.js", api),
            ("tags.js", tags),
            ("extra.js", "function ping() {}\nmodule.exports = function (app) {\n  app.get('/ping', ping);\n};\n"),
        ],
        "GET / app.js:
         ANY /api/v1/tags/top tags.js:list
         GET /home app.js:
         GET /ping extra.js:ping
         POST /users actions.js:show
         DELETE /users/:id actions.js:remove
         GET /users/:id actions.js:show",
    );
}

#[test]
fn a_router_is_followed_through_a_function_that_hands_it_on() {
    let app = "const keys = require('./keys');\nconst app = express();\napp.use('/keys', keys.get());\napp.use(options.basePath, keys.get());\n";
    let keys = "const { make } = require('./make');\nexports.get = () => make();\n";
    let make =
        "exports.make = function () {\n  const app = express();\n  app.put('/:id', () => {});\n  return app;\n};\n";
    assert_routes(&[("app.js", app), ("keys.js", keys), ("make.js", make)], "PUT /keys/:id make.js:make");
}

#[test]
fn nest_and_spring_join_the_class_with_the_method() {
    let cats = "@Controller('cats')\nexport class Cats {\n  @Get()\n  all() {}\n  @Post(':id/feed')\n  feed() {}\n}\n";
    let owners = "@RestController\n@RequestMapping(\"/owners\")\nclass Owners {\n  @GetMapping({\"/{id}\", \"/by-id/{id}\"})\n  void one(int id) {}\n  \
        @RequestMapping(value = \"/new\", method = RequestMethod.POST, produces = \"text/html\")\n  void add() {}\n}\n\
        @FeignClient(\"pets\")\ninterface Pets {\n  @GetMapping(\"/pets\")\n  void all();\n}\n";
    assert_routes(
        &[("cats.ts", cats), ("main.ts", "app.setGlobalPrefix('api');\n"), ("Owners.java", owners)],
        "GET /api/cats cats.ts:Cats.all
         POST /api/cats/:id/feed cats.ts:Cats.feed
         GET /owners/by-id/{id} Owners.java:Owners.one(int)
         POST /owners/new Owners.java:Owners.add()
         GET /owners/{id} Owners.java:Owners.one(int)",
    );
}

#[test]
fn annotations_take_the_constants_of_their_own_file() {
    let owners = "@RequestMapping(Owners.BASE)\nclass Owners {\n  static final String BASE = \"/owners\", ONE = \"/{id}\";\n  \
        @GetMapping(ONE + \"/pets\")\n  void pets() {}\n  @PutMapping(Paths.ONE)\n  void put() {}\n}\n";
    assert_routes(
        &[
            ("Owners.java", owners),
            ("cats.ts", "const CATS = 'cats';\n@Controller(CATS)\nclass Cats {\n  @Get()\n  all() {}\n}\n"),
        ],
        "GET /cats cats.ts:Cats.all
         PUT /owners/{?} Owners.java:Owners.put()
         GET /owners/{id}/pets Owners.java:Owners.pets()",
    );
}

#[test]
fn gorillas_subrouters_have_a_prefix_and_its_routes_methods() {
    let main = "package main\nimport \"github.com/gorilla/mux\"\nfunc main() {\nr := mux.NewRouter()\napi := r.PathPrefix(\"/api\").Subrouter()\n\
        api.HandleFunc(\"/items\", item).Methods(\"POST\", http.MethodPut)\n}\nfunc item() {}\n";
    assert_routes(&[("main.go", main)], "POST /api/items main.go:item\nPUT /api/items main.go:item");
}

#[test]
fn renaming_a_parameter_removes_no_route() {
    let app = |express: &str, flask: &str| {
        [
            ("a.js", format!("app.get('{express}', () => 1);\n")),
            ("a.py", format!("@app.get('{flask}')\ndef f(): pass\n")),
        ]
    };
    let repository = Sandbox::repository(&[]);
    for (express, flask) in [("/a/:id", "/b/<int:id>"), ("/a/:key", "/b/<int:key>"), ("/a/:key", "/b/<uuid:key>")] {
        app(express, flask).iter().for_each(|(path, text)| repository.write(path, text));
        repository.commit(&[]);
    }
    assert_eq!(repository.json("delta HEAD~2 HEAD~1 --format json")["routes"], json!([]));
    assert_eq!(repository.json("delta HEAD~1 HEAD --format json")["routes"].as_array().unwrap().len(), 2);
}

#[test]
fn gin_groups_and_muxes_are_followed_into_functions() {
    let main = "package main\nimport (\n\"net/http\"\n\"github.com/gin-gonic/gin\"\n)\nfunc main() {\nr := gin.Default()\nv1 := r.Group(\"/v1\")\n\
        v1.GET(\"/ping\", func(c *gin.Context) {})\nusers(v1.Group(\"/users\"))\n}\n\
        func plain() {\nr := http.NewServeMux()\nr.HandleFunc(\"GET /items/{id}\", item)\nhttp.Handle(\"/old/\", http.StripPrefix(\"/old\", r))\n}\nfunc item() {}\n";
    let users = "package main\nimport \"github.com/gin-gonic/gin\"\nfunc users(g *gin.RouterGroup) {\ng.POST(\"\", auth, create)\n}\nfunc auth() {}\nfunc create() {}\n";
    assert_routes(
        &[("go.mod", "module shop\n"), ("main.go", main), ("users.go", users)],
        "GET /old/items/{id} main.go:item
         GET /v1/ping main.go:main
         POST /v1/users users.go:create",
    );
}

#[test]
fn axum_and_actix_nest() {
    let axum = "use axum::{Router, routing::get};\nmod actix;\nfn main() {\n  let api = users();\n  let app = Router::new().route(\"/\", get(|| async {})).nest(\"/api\", api);\n}\n\
        fn users() -> Router {\n  Router::new()\n    .route(\"/users\", get(list).post(add))\n}\nasync fn list() {}\nasync fn add() {}\n";
    let actix = "use actix_web::{web, App};\n#[get(\"/{id}\")]\nasync fn show() {}\nasync fn save() {}\n\
        fn config(cfg: &mut web::ServiceConfig) {\n  cfg.service(web::resource(\"/notes\").route(web::put().to(save)));\n}\n\
        fn app() {\n  App::new().service(web::scope(\"/pets\").service(show).configure(config));\n}\n";
    assert_routes(
        &[("Cargo.toml", "[package]\nname = \"shop\"\n"), ("src/main.rs", axum), ("src/actix.rs", actix)],
        "GET / src/main.rs:main
         GET /api/users src/main.rs:list
         POST /api/users src/main.rs:add
         PUT /pets/notes src/actix.rs:save
         GET /pets/{id} src/actix.rs:show",
    );
}

#[test]
fn routers_mounted_on_each_other_end() {
    let app = "const a = Router(), b = Router();\na.use('/b', b);\nb.use('/a', a);\na.get('/x', () => {});\n";
    assert_routes(&[("app.js", app)], "GET /x app.js:");
}

//! Lists the web frameworks that are recognised, but whose routes are not read. A list of routes names those in use, so
//! that it does not pass for complete.

use super::{Framework, Frameworks};

pub(super) static CARGO: Frameworks = Frameworks {
    all: &[
        &Framework::new("Rocket", "rocket", "rocket"),
        &Framework::new("warp", "warp", "warp"),
        &Framework::new("Poem", "poem", "poem"),
        &Framework::new("Salvo", "salvo", "salvo"),
        &Framework::new("Tide", "tide", "tide"),
    ],
    chains: false,
};

pub(super) static COMPOSER: Frameworks = Frameworks {
    all: &[
        &Framework::new("Symfony's YAML files", "", "symfony/framework-bundle"),
        &Framework::new("Slim", "Slim", "slim/slim"),
        &Framework::new("CakePHP", "Cake.Routing", "cakephp/cakephp"),
        &Framework::new("CodeIgniter", "CodeIgniter", "codeigniter4/framework"),
        &Framework::new("Yii", "yii.web", "yiisoft/yii2"),
    ],
    chains: false,
};

pub(super) static GEMS: Frameworks = Frameworks {
    all: &[
        &Framework::new("Sinatra", "sinatra", "sinatra"),
        &Framework::new("Grape", "grape", "grape"),
        &Framework::new("Hanami", "hanami", "hanami"),
        &Framework::new("Roda", "roda", "roda"),
        &Framework::new("GraphQL", "", "graphql"),
    ],
    chains: false,
};

pub(super) static GO: Frameworks = Frameworks {
    all: &[
        &Framework::new("Beego", "github.com/beego/beego", "github.com/beego/beego"),
        &Framework::new("Buffalo", "github.com/gobuffalo/buffalo", "github.com/gobuffalo/buffalo"),
        &Framework::new("Iris", "github.com/kataras/iris", "github.com/kataras/iris"),
        &Framework::new("Huma", "github.com/danielgtaylor/huma", "github.com/danielgtaylor/huma"),
        &Framework::new("go-restful", "github.com/emicklei/go-restful", ""),
        &Framework::new("gqlgen", "github.com/99designs/gqlgen", "github.com/99designs/gqlgen"),
    ],
    chains: false,
};

pub(super) static HEX: Frameworks = Frameworks { all: &[&Framework::new("Phoenix", "", "phoenix")], chains: false };

pub(super) static MAVEN: Frameworks = Frameworks {
    all: &[
        &Framework::new("JAX-RS", "javax.ws.rs jakarta.ws.rs", ""),
        &Framework::new("Ktor", "io.ktor.server.routing", "ktor-server-core"),
        &Framework::new("Micronaut", "io.micronaut.http.annotation", ""),
        &Framework::new("Vert.x", "io.vertx.ext.web", "vertx-web"),
        &Framework::new("Javalin", "io.javalin", "io.javalin"),
        &Framework::new("Play", "play.api.mvc play.mvc", ""),
        &Framework::new("http4s", "org.http4s.dsl", "http4s-dsl"),
        &Framework::new("Akka HTTP", "akka.http.scaladsl.server", "akka-http"),
    ],
    chains: false,
};

pub(super) static NPM: Frameworks = Frameworks {
    all: &[
        &Framework::new("Remix", "@remix-run/node @remix-run/react", "@remix-run/react @react-router/dev"),
        &Framework::new("Astro", "astro:content", "astro"),
        &Framework::new("Gatsby", "gatsby", "gatsby"),
        &Framework::new("hapi", "@hapi/hapi", "@hapi/hapi"),
        &Framework::new("AdonisJS", "@adonisjs/core", "@adonisjs/core"),
        &Framework::new("Elysia", "elysia", "elysia"),
        &Framework::new("tRPC", "@trpc/server", "@trpc/server"),
        &Framework::new("Apollo Server", "@apollo/server apollo-server apollo-server-express", "@apollo/server"),
        &Framework::new("SolidStart", "@solidjs/start", "@solidjs/start"),
        &Framework::new("TanStack Start", "@tanstack/react-start", "@tanstack/react-start"),
        &Framework::new("Strapi", "@strapi/strapi", "@strapi/strapi"),
        &Framework::new("Sails", "", "sails"),
    ],
    chains: false,
};

pub(super) static NUGET: Frameworks = Frameworks {
    all: &[
        &Framework::new("FastEndpoints", "FastEndpoints", "FastEndpoints"),
        &Framework::new("ServiceStack", "ServiceStack", "ServiceStack"),
        &Framework::new("Hot Chocolate", "HotChocolate", "HotChocolate.AspNetCore"),
    ],
    chains: false,
};

pub(super) static PUB: Frameworks = Frameworks {
    all: &[
        &Framework::new("shelf", "package:shelf_router", "shelf_router"),
        &Framework::new("Dart Frog", "package:dart_frog", "dart_frog"),
    ],
    chains: false,
};

pub(super) static PYPI: Frameworks = Frameworks {
    all: &[
        &Framework::new("Tornado", "tornado.web", ""),
        &Framework::new("aiohttp", "aiohttp.web", ""),
        &Framework::new("Sanic", "sanic", "sanic"),
        &Framework::new("Pyramid", "pyramid", "pyramid"),
        &Framework::new("Falcon", "falcon", "falcon"),
        &Framework::new("Bottle", "bottle", "bottle"),
        &Framework::new("Litestar", "litestar", "litestar"),
        &Framework::new("CherryPy", "cherrypy", "cherrypy"),
        &Framework::new("Django Ninja", "ninja", "django-ninja"),
        &Framework::new(
            "GraphQL",
            "graphene strawberry ariadne",
            "graphene graphene-django strawberry-graphql ariadne",
        ),
    ],
    chains: false,
};

pub(super) static SWIFT: Frameworks = Frameworks {
    all: &[&Framework::new("Vapor", "Vapor", "vapor"), &Framework::new("Hummingbird", "Hummingbird", "hummingbird")],
    chains: false,
};

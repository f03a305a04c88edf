"""The shipped `detect` rules on code as people write it, and a corpus that a new release overtakes."""

import json
import re
import shutil

import pytest

from unstale.facts.corpus import Corpus

# `--- path` starts a file. A line that a rule must flag ends in `« fact`; all others are correct code.
PROJECTS = {
    "npm:zod@4.3.6": """--- a.ts
import { z } from "zod";
import { z as old } from "zod/v3";
const User = z.object({ name: z.string(), errorMap: z.string() });
const Checked = User.refine((user) => user.name !== "", { message: "empty" });
User.deepPartial(); « deep-partial-method
User._def.typeName; « def-type-name
const result = User.safeParse(body);
if (!result.success) console.log(result.error.errors[0]); « error-errors
z.string({ required_error: "Name is required" }).min(1); « error-parameter
z.object({ a: z.string() }, { required_error: "Missing" }); « error-parameter
z.function().args(z.string()); « function-input-output
Checked.omit({ name: true }); « pick-on-refined-object
Checked.innerType(); « refined-object-stays-an-object
z.record(z.any()).optional(); « record-needs-key-schema
z.string().trim().ip({ version: "v4" }); « string-ip-and-cidr
z.object({ errors: z.array(z.string()) }).parse(body).errors;
User.partial().refine(isValid);
z.object({ a: z.string().refine(isValid) }).pick({ a: true });
z.record(z.string(), z.any());
old.record(old.any());
old.object({}).safeParse(body).error.errors;""",
    "npm:zod@4.6.7": """--- a.ts
import * as z from "zod";
z.object({}).refine(isValid).merge(Other); « merge-on-refined-object
z.record(z.number()); « record-key-schema-in-types
--- a.js
import * as z from "zod";
z.record(z.number());""",
    "npm:valibot@1.6.0": """--- a.ts
import * as v from "valibot";
import { date, year } from "./calendar";
const Email = v.string("Required", [v.minLength(1), v.email()]); « pipe
v.coerce(v.number(), Number); « coerce
v.merge([A, B]); « merge
v.object({ a: Email }, v.never()); « object-rest-argument
v.record(v.string()); « record-needs-key-schema
v.transform(Email, (text) => text.trim()); « transform-is-an-action
type Email = v.Output<typeof Email>; « infer-output
v.pipe(v.union([v.string(), v.number()]), v.transform((value, other) => String(value)));
v.record(v.string(), v.tuple([v.date()]), "Not a record");
date([year(2026), 1, 5]);""",
    "npm:tailwindcss@4.3.5": """--- old.css
@tailwind base; « css-import
.shade { @apply bg-black bg-opacity-50; } « opacity-utilities
--- new.css
@import "tailwindcss";
.bg-opacity-50 { opacity: 0.5; }
--- Card.tsx
<p className={cn("p-4", on && "hover:bg-opacity-75")} />; « opacity-classes
<p className="grid grid-cols-[1fr,auto]" />; « grid-commas
<p className="bg-[--brand]" />; « variable-shorthand
<p className="bg-black/50 opacity-50 grid-cols-[repeat(2,1fr)] bg-[var(--brand)] [--gap:1px]" />;
--- old/postcss.config.js
module.exports = { plugins: { tailwindcss: {}, autoprefixer: {} } }; « postcss-package
--- postcss.config.mjs
import tailwindcss from "@tailwindcss/postcss";
export default { plugins: [tailwindcss()] };
--- vite/postcss.config.mjs
// plugins: { tailwindcss: {} },
export default { plugins: { "prettier-plugin-tailwindcss": {} } };""",
    "npm:react-router@8.5.5": """--- app/routes/home.tsx
import { Link } from "react-router-dom"; « dom-package-ended
import type {
  To,
} from "react-router-dom";
import { StaticRouter } from "react-router-dom/server"; « static-router-import
import { generatePath, RouterProvider, useMatches } from "react-router";
export const meta: Route.MetaFunction = ({ params, data }) => [{ title: data.title }]; « meta-loader-data
<RouterProvider router={router} fallbackElement={<Spinner />} />; « fallback-element
navigation.formMethod === "post"; « form-method-upper-case
generatePath("/tags/:tag", { tag: encodeURIComponent(tag) }); « generate-path-encodes
useMatches().at(-1)?.data; « match-loader-data
generatePath("/files/*", { "*": encodeURIComponent(name) });
button.formMethod === "post" && fetcher.data;
--- app/routes/about.tsx
export function meta({ loaderData: data }) { return [{ title: data.title }]; }""",
    "npm:next@16.5.3": """--- src/app/posts/[id]/page.tsx
import { cookies } from "next/headers";
import { revalidateTag } from "next/cache";
export default async function Page({ params }: { params: { id: string } }) {
  const store = cookies();
  store.get("session"); « await-cookies-headers
  revalidateTag("posts"); « revalidate-tag-profile
  (await cookies()).get("session");
  cookies().then((jar) => jar.get("session"));
  return <p>{params.id}</p>; « await-params
}
export function generateStaticParams({ params }) { return [{ id: params.user }]; }
--- app/[id]/page.tsx
export default function Page({ params, searchParams }) {
  const { id } = use(params);
  return <Form onSubmit={(params) => params.get("q")} query={searchParams.then(read)} />;
}
--- app/api/[id]/route.ts
export async function GET(request, { params: { id } }) {} « await-params
export async function POST(request, { params }) {
  const { searchParams } = new URL(request.url);
  return save((await params).id, searchParams.get("q"));
}
--- pages/[id].tsx
export default function Page({ params }) { return params.id; }
--- next.config.ts
export default {
  eslint: { ignoreDuringBuilds: true }, « eslint-key
  images: { domains: ["example.test"] }, « image-domains
  publicRuntimeConfig: { a: 1 }, « runtime-config
  experimental: {
    serverComponentsExternalPackages: ["pg"], « server-external-packages
    turbo: {}, « turbopack-key
  },
  i18n: { domains: [] },
};
--- web/package.json
{ "scripts": {
  "lint": "tsc && next lint --fix", « next-lint-removed
  "check": "next build && eslint ." } }""",
    "npm:next@15.5.31": """--- a.ts
import { headers } from "next/headers";
headers().get("host"); « request-values-are-promises
(await headers()).get("host");""",
    "npm:prisma@7.10.1": """--- db.ts
import { Prisma, PrismaClient } from "./generated/client";
import { PrismaBetterSQLite3 } from "@prisma/adapter-better-sqlite3"; « better-sqlite3-adapter-name
import { PrismaLibSQL } from "@prisma/adapter-libsql"; « libsql-adapter-name
import { PrismaLibSql as PrismaLibSQL } from "@prisma/adapter-libsql";
import { Decimal } from "@prisma/client/runtime/library"; « runtime-library
export const prisma = globalThis.prisma ?? new PrismaClient({ log: ["query"] }); « adapter-required
new PrismaClient({ datasources: { db: { url } } }); « client-datasource-url
prisma.$use(async (params, next) => next(params)); « use-middleware
if (error instanceof Prisma.NotFoundError) {} « not-found-error
new PrismaClient(options);
new PrismaClient({ adapter: new PrismaPg({ connectionString: datasourceUrl }) });
new PrismaClient({ ...options, log: [] });
--- schema.prisma
generator client {
  previewFeatures = ["driverAdapters"] « driver-adapters-preview
  previewFeatures = ["views", "metrics"] « metrics-preview
}
datasource db {
  // url = env("OLD")
  url       = env("DATABASE_URL") « datasource-url
  directUrl = env("DIRECT_URL") « direct-url
  shadowDatabaseUrl = env("SHADOW_URL") « shadow-database-url
}
model Link {
  url String
}
--- deploy.sh
npx prisma generate --no-engine « generate-no-engine
npx prisma db push --skip-generate « skip-generate
pnpm prisma migrate reset --force --skip-seed « skip-seed
prisma db execute --file a.sql --schema schema.prisma « db-execute-schema
prisma migrate diff --from-url "$URL" --to-empty « diff-from-url
prisma migrate diff --from-empty --to-schema-datamodel schema.prisma « diff-schema-datamodel
npx prisma@6 db push --skip-generate
prisma db execute --file a.sql && prisma generate --schema schema.prisma
# prisma generate --no-engine""",
    "npm:ai@7.1.21": """--- route.ts
import { convertToModelMessages, generateText, streamText, tool } from "ai";
const result = streamText({
  model: openai("gpt"),
  messages: convertToModelMessages(messages), « convert-messages-is-async
});
result.toDataStreamResponse(); « ui-message-stream-response
await generateText({ model, prompt: "Hi (there)", maxTokens: 100 }); « max-output-tokens
await generateText({ model, tools, maxSteps: 5 }); « stop-when
tool({ description: "Weather", parameters: z.object({}), execute }); « tool-input-schema
const { usage } = await generateText({ model, messages: await convertToModelMessages(messages) });
console.log(usage.promptTokens); « usage-token-names
generateText({ model, providerOptions: { local: { maxTokens: 100, maxSteps: 2 } } });
tool({ inputSchema: z.object({ parameters: z.string() }) });""",
    "npm:better-auth@1.7.30": """--- auth.ts
import { betterAuth } from "better-auth";
export const auth = betterAuth({ database: prismaAdapter(prisma), plugins: [emailOTP({})] });
await auth.api.forgetPassword({ body }); « request-password-reset
await auth.api.signInWithOAuth2({ body }); « generic-oauth-is-social
await auth.api.forgetPasswordEmailOTP({ body });
await other.api.forgetPassword({ body });""",
    "npm:langchain@1.6.7": """--- a.ts
import { BufferMemory } from "langchain/memory"; « checkpointer-for-memory
import { AgentExecutor } from "langchain/agents"; « create-agent
import { Document } from 'langchain/document'; « document
import { MemoryVectorStore } from "langchain/vectorstores/memory"; « memory-vector-store
import { createRetrievalChain } from "langchain/chains/retrieval"; « retrieval-chain
import { TextLoader } from "langchain/document_loaders/fs/text"; « text-loader
import { RecursiveCharacterTextSplitter } from "langchain/text_splitter"; « text-splitters
import { LLMChain } from "@langchain/classic/chains";
const moved = "langchain/memory";""",
    "pypi:langchain@1.7.1": """--- a.py
from langchain.chains import RetrievalQA « chains
from langchain.memory import ConversationBufferMemory « checkpointer-for-memory
from langchain.agents import AgentExecutor « create-agent
from langchain.prompts import PromptTemplate « prompts
from langchain.schema.runnable import RunnablePassthrough « schema
from langchain.text_splitter import CharacterTextSplitter « text-splitters
from langchain.agents import create_agent
from langchain_classic.chains import LLMChain
try:
    from langchain.schema import Document
except ImportError:
    from langchain_core.documents import Document""",
    "pypi:numpy@2.6.0": """--- a.py
import numpy as np
np.sum(x * x for x in xs) « sum-of-generator
np.sum([x * x for x in xs]) + sum(x for x in xs)
np.sum(np.fromiter((x for x in xs), float))""",
    "pypi:pandas@3.1.2": """--- a.py
import pandas as pd
df = pd.read_csv("a.csv", sep=";", error_bad_lines=False) « on-bad-lines
pd.date_range(start, periods=12, freq="M") « period-end-aliases
pd.date_range("2026-01-01", "2026-01-02", freq="6H") « lower-case-time-aliases
df.groupby("team")["won", "lost"].sum() « groupby-column-list
df.groupby("team")[["won", "lost"]].sum()["won"]
df.groupby(["team", "year"])["won"].sum()["a", "2026"]
pd.date_range(start, periods=12, freq="MS").to_period(freq="M")
pd.period_range(start, periods=12, freq="M")""",
    "pypi:pydantic@2.14.4": """--- a.py
from pydantic import BaseModel, Field
from pydantic import BaseSettings « base-settings
from pydantic import v1
class Item(BaseModel):
    code: str = Field(..., min_length=1, regex=r"^(a|b)$") « field-pattern
    name: str = Field(description="a,regex=b", json_schema_extra={"regex": "a"})
class Old(v1.BaseSettings):
    code: str = v1.Field(regex="a")""",
}
FILE = re.compile(r"(?ms)^--- (\S+)\n(.*?)(?=^--- |\Z)")
EXPECTED = {
    project: {
        (path, number, line.partition(" « ")[2])
        for path, text in FILE.findall(sample)
        for number, line in enumerate(text.splitlines(), 1)
        if " « " in line
    }
    for project, sample in PROJECTS.items()
}


@pytest.mark.parametrize("project", PROJECTS)
def test_rules_flag_stale_code_and_no_look_alike(unstale, lock, write, project):
    ecosystem, name, version = re.split("[:@]", project)
    if ecosystem == "npm":
        lock(**{name: version})
    else:
        write("requirements.txt", f"{name}=={version}")
    for path, text in FILE.findall(PROJECTS[project]):
        write(path, re.sub(" « .*", "", text))
    findings = unstale("check", "--json", "--offline").json["findings"]
    stale = {(path, line) for path, line, _ in EXPECTED[project]}
    # A mined finding is welcome on a stale line, and a mined warning anywhere.
    assert EXPECTED[project] == {
        (found["path"], found["line"], found["fact"])
        for found in findings
        if re.fullmatch(r"[a-z0-9-]+", found["fact"] or "")
        or (found["level"] == "error" and (found["path"], found["line"]) not in stale)
    }


def test_every_shipped_rule_has_a_sample():
    sampled = {(project.partition("@")[0], fact) for project in EXPECTED for *_, fact in EXPECTED[project]}
    ruled = {(str(one.package), i) for one in Corpus().libraries for i in one.paths if one.claim(i).detect}
    assert ruled == sampled


def test_audit_follows_new_releases_and_reports_a_fact_that_stopped_holding(
    unstale, registry, write, empty_cache
):
    def publish(version, *names):
        code = "".join(f"export function {name}() {{}}\n" for name in names)
        registry.publish_npm("@acme/grows", version, "2025-01-01", {"index.js": code})

    def audited():
        shutil.rmtree(empty_cache)  # It would remember the list of releases.
        ran = unstale("audit", "--corpus", "own", "--write", "--json")
        facts = json.loads((folder / "measured.json").read_text())["facts"]
        return ran.status, ran.json["facts"][0]["verdict"], facts.get("a-fact", {}).get("stale", [None])[-1]

    folder = write(
        "own/npm/@acme+grows/facts/a-fact.toml",
        """api = "old()"
        kind = "renamed"
        severity = "S1"
        since = "2.0.0"
        fails_with = "old is not a function"
        says = "`fresh()` replaces `old()`."
        sources = ["https://example.test/notes"]
        setup = 'import * as grows from "@acme/grows";'
        stale = "grows.old();"
        current = "grows.fresh();"
        """,
    ).parents[1]
    publish("1.0.0", "old")
    publish("2.0.0", "fresh")
    assert audited() == (0, "confirmed", ["2.0.0", "2.0.0", "fail"])
    publish("2.1.0", "fresh")
    assert audited() == (0, "confirmed", ["2.0.0", "2.1.0", "fail"])
    publish("2.2.0", "fresh", "old")
    assert audited() == (1, "mixed", None)

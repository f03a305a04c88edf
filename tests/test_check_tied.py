import pytest

CODE = 'import { PrismaClient } from "@prisma/client";\nexport const db = new PrismaClient();\n'
CLIENT = {"@prisma/client": "7.0.0"}


def facts(unstale):
    return [
        found["fact"] for found in unstale("check", "--json", "--offline").json["findings"] if found["fact"]
    ]


@pytest.mark.parametrize(
    ("pins", "settings", "code", "is_found"),
    [
        (CLIENT, "", CODE, True),
        ({**CLIENT, "prisma": "7.0.0"}, "", CODE, True),
        ({**CLIENT, "@prisma/adapter-pg": "7.0.0"}, "", CODE, True),
        ({"@prisma/client": "6.19.0"}, "", CODE, False),
        ({**CLIENT, "prisma": "6.19.0"}, "", CODE, False),
        ({**CLIENT, "@prisma/adapter-libsql": "6.19.0"}, "", CODE, False),
        ({"@prisma/adapter-pg": "7.0.0"}, "", CODE, False),
        (CLIENT, 'ignore = ["prisma"]', CODE, False),
        (CLIENT, "", CODE.replace("@prisma/client", "./mine"), False),
    ],
)
def test_a_client_pinned_alone_brings_its_library(unstale, lock, write, pins, settings, code, is_found):
    lock(**pins)
    write("unstale.toml", settings)
    write("db.ts", code)
    assert facts(unstale) == facts(unstale) == ["adapter-required"] * is_found


def test_it_says_nothing_of_the_command_line(unstale, lock, write):
    write("build.sh", "npx prisma generate --no-engine\n")
    lock(**CLIENT)
    assert facts(unstale) == []
    lock(**CLIENT, prisma="7.0.0")
    assert facts(unstale) == ["generate-no-engine"]


def test_a_library_pinned_above_the_workspace_has_the_last_word(unstale, write):
    write("package.json", '{"workspaces": ["web"], "dependencies": {"prisma": "6.19.0"}}')
    write("web/package.json", '{"dependencies": {"@prisma/client": "7.0.0"}}')
    write("web/db.ts", CODE)
    assert facts(unstale) == []

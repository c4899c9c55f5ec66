import json
from collections import Counter

import pytest

from dialogue_gym import corpus_stats
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.corpus import Corpus, read_dihana
from dialogue_gym.corpus.dihana import values
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.errors import InputError

FRIDAY = "(próximo)[viernes-??-??-????,viernes-??-??-????]"
SPOKEN_FRIDAY = "viernes , día 5 de marzo de 2004"
# Each turn's labelled segments and, for a caller's turn, its frame.
CALL = [
    ("M", ["Hola (M:Apertura:Nil:Nil)"], ""),
    ("U", ["a $C_DESTINO<Ávila> (U:Pregunta:Hora_salida:Destino)"], "TIPO-VIAJE:nil\n(HORA)\nCIUDAD:Ávila"),
    (
        "M",
        [
            "Horarios a $C_DESTINO<ávila> (M:Confirmacion:Hora_salida:Destino)",
            "¿ desde $C_ORIGEN<soria> ? (M:Confirmacion:Origen:Origen)",
        ],
        "",
    ),
    ("U", ["no , Lérida (U:Negacion:Origen:Origen)"], "(NEGACION)\n()\nCIUDAD:NO(Soria)\tLérida"),
    ("M", ["¿ Cuándo desea llegar ? (M:Pregunta:Dia:Nil)"], ""),
    ("U", ["el viernes (U:Respuesta:Dia:Dia)"], f"()\nFECHA:{FRIDAY}"),
    ("U", ["por la tarde , ida (U:Respuesta:Hora_llegada:Hora_llegada)"], "TIPO-VIAJE:ida\n()\nHORA:tarde"),
    (
        "M",
        [
            f"Miro trenes de $C_ORIGEN<lleida> llegando el $FECHA<{SPOKEN_FRIDAY}> entre la $HORA<una> y las "
            "$HORA<9 de la noche> (M:Confirmacion:Hora_salida:Dia,Hora_llegada,Origen)",
            "Espere (M:Espera:Nil:Nil)",
        ],
        "",
    ),
    ("M", ["Sale a las $HSAL<2 y 5 de la tarde> (M:Respuesta:Hora_salida:Hora_salida)"], ""),
    ("U", ["¿ y cuesta ? (U:Pregunta:Precio:Nil)"], "(PRECIO)"),
    ("M", ["$PRECIO<12 con 50 euros> (M:Respuesta:Precio:Precio)", "¿ Más ? (M:Nueva_consulta:Nil:Nil)"], ""),
    ("U", ["no (U:Cierre:Nil:Nil)"], "(NEGACION)"),
    ("M", ["Adiós (M:Cierre:Nil:Nil)"], ""),
]


@pytest.fixture
def download(write_files):
    lines, frames, places = [], [], []
    for number, (side, segments, frame) in enumerate(CALL):
        lines += [f"{side}{number}: texto", *(f"{segment} pal: 1 - 2" for segment in segments), ""]
        if side == "U":
            frames += [f"U{number:04}:texto", "texto:consulta", frame]
            places.append(f"U{number:04}:X101_XA0C0:U{number}")
    write_files({"data/X101/XA0c0/X101_XA0c0.cwd": "\n".join(lines), "guides/dihana2.gui": "X101\n"}, "latin-1")
    semantics = {"dihana.1.8.utf8.frame": frames, "correspondence.txt": places}
    return write_files({f"semdata/data/{name}": "\n".join(text) for name, text in semantics.items()})


@pytest.fixture(scope="module")
def real(real_data):
    return read_dihana(real_data / "dihana.tar.xz")


def test_a_call(download):
    _, (call,) = read_dihana(download)
    query = "name=train,origin=lleida,arrival_date=viernes,arrival_hour=tarde"
    assert [(str(turn.system), str(turn.user)) for turn in call.turns] == [
        ("hello()", "request(hour)|inform(destination=avila)"),
        ("confirm(hour,origin=soria)|confreq(destination=avila)", "negate()|deny(origin=soria)|inform(origin=lleida)"),
        ("request(arrival_date)", "inform(arrival_date=viernes,trip_type=ida,arrival_hour=tarde)"),
        (f'inform({query},hour="14:05")', "request(price)"),
        (f'inform({query},price="12.50")|reqmore()', "negate()|bye()"),
        ("bye()", "None"),
    ]
    assert call.turns[3].label == "(Confirmacion:Hora_salida)(Respuesta:Hora_salida)"
    assert call.first_goal == Goal({}, ("hour", "price"))
    assert list(call.goal.constraints.values()) == ["lleida", "avila", "viernes", "tarde"]
    assert call.notes == {"speaker": "X101", "scenario": "XA0c0", "fold": 2}


def test_a_reply_never_changes_the_system_act_before_it(download):
    before = read_dihana(download)[1][0].turns[1]
    frames = download / "semdata/data/dihana.1.8.utf8.frame"
    frames.write_text(frames.read_text("utf-8").replace("NO(Soria)\tLérida", "Soria\tLugo"), "utf-8")
    after = read_dihana(download)[1][0].turns[1]
    assert after.user != before.user
    assert after.system == before.system


def test_splits_share_a_domain_with_the_slots_of_railway(download, command, tmp_path):
    def roles(domain):
        return [(s.name, s.constraint, s.requestable, s.required, s.default is None) for s in domain.slots]

    status, out, _ = command("import", "dihana", download, "--split", "fold2", "--out", tmp_path / "a.jsonl", "--json")
    assert (status, json.loads(out)["user_turns"]) == (0, 5)
    assert json.loads(out)["outside_ontology"]["user"] == {"slots": {"trip_type": 1}, "values": {}}
    domain, others = read_dihana(download, "not2")
    assert (domain.slots, others) == (Corpus(tmp_path / "a.jsonl").domain.slots, [])
    assert roles(domain) == roles(load_domain("railway"))


def test_missing_parts_are_named(download):
    with pytest.raises(InputError, match="unknown split 'fold6'"):
        read_dihana(download, "fold6")
    (download / "guides/dihana2.gui").unlink()
    with pytest.raises(InputError, match="no folds"):
        read_dihana(download, "fold2")
    with pytest.raises(InputError, match="semdata"):
        read_dihana(download / "data")


@pytest.mark.parametrize(
    ("frame_value", "spelling", "same"),
    [
        (FRIDAY, "viernes", True),
        ("[sábado-??-??-????,sábado-??-??-????]", "sabado", False),
        ("[viernes-05-03-2004,viernes-05-03-2004]", "5 marzo", True),
        ("[?-05-04-????,?-05-04-????]", "5 abril", False),
        ("[?-05-??-????,?-05-??-????]", "dia 5", True),
        ("[?-28-02-????,?-07-03-????]", "28 febrero a 7 marzo", True),
        ("(próximo)[fin_semana]", "fin semana", True),
        ("[mañana]", "manana", None),
        ("cualquier", "dontcare", None),
    ],
)
def test_dates(frame_value, spelling, same):
    assert values.spell_day(frame_value) == spelling
    assert values.same_day(frame_value, values.spoken_day(SPOKEN_FRIDAY)) is same


@pytest.mark.parametrize(
    ("frame_value", "spelling", "spoken", "same"),
    [
        ("mañana", "manana", ["7 de la mañana", "una de la tarde"], True),
        ("mañana", "manana", ["una de la tarde", "9 de la noche"], False),
        ("noche", "noche", ["9 de la noche", "5 de la madrugada"], True),
        ("+-30(05.00.PM)", "hacia 17:00", ["4 y 30", "5 y 30 de la tarde"], True),
        ("+-30(12.00.PM)", "hacia 12:00", ["11 y 30", "12 y 30 de la mañana"], True),
        ("<=(04.00.??)", "hasta 04:00", ["0 de la noche", "4 de la tarde"], True),
        (">=(03.00.PM)", "desde 15:00", ["3 de la tarde"], True),
        ("[10.00.AM,11.00.AM]", "10:00-11:00", ["10", "11 de la noche"], False),
        ("primera(mañana)", "primera manana", ["7", "8 de la mañana"], None),
    ],
)
def test_hours(frame_value, spelling, spoken, same):
    assert values.spell_hours(frame_value) == spelling
    assert values.same_hours(frame_value, values.spoken_span(spoken)) is same


def test_real_counts(real):
    stats = corpus_stats(*real)
    assert (stats["dialogues"], stats["user_turns"], stats["reply_classes"]) == (900, 6278, 51)
    assert Counter(call.notes["fold"] for call in real[1]) == dict.fromkeys(range(1, 6), 180)
    assert stats["outside_ontology"]["system"] == {"slots": {}, "values": {}}


def test_real_callers_say_yes_where_the_confirmed_value_is_spelt_as_theirs(real):
    verdicts = Counter()
    for call in real[1]:
        said = {}
        for turn in call.turns[:-1]:
            confirmed = [item for item in turn.system if item.type == "confirm" and item.value]
            answer = {"affirm", "negate"} & set(turn.user.types)
            if len(confirmed) == len(answer) == 1 and (item := confirmed[0]).slot in said:
                agrees = (item.value == said[item.slot]) == ("affirm" in answer)
                verdicts[None if item.value == "not available" else agrees] += 1
            said |= {item.slot: item.value for item in turn.user if item.type == "inform"}
    print(dict(verdicts))
    assert verdicts[True] > 0.9 * (verdicts[True] + verdicts[False])
    assert verdicts[None] < 0.12 * verdicts.total()

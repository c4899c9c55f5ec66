"""The words by which headers and labels say what a column or a row is, in the commonest languages of tables."""

import re
import unicodedata
from functools import lru_cache

_BETWEEN_HUMPS = re.compile(r"(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[^\W\d_]+|\d+|#")
_FIRST_UNSPACED = "\u2e80"  # from here on, scripts put no spaces between words


@lru_cache(4096)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case and without accents: `shopName` and `Shop name` give the same two."""
    letters = unicodedata.normalize("NFKD", _BETWEEN_HUMPS.sub(" ", text[:200]).casefold())
    bare = "".join(char for char in letters if not unicodedata.combining(char))
    return tuple(_WORD.findall(unicodedata.normalize("NFC", bare)))


class Words:
    """Words of one meaning. A final `s` is ignored."""

    def __init__(self, listed: str) -> None:
        self.spelt = frozenset(listed.split())
        self._words = frozenset(words_of(word)[0] for word in self.spelt)
        self._endings = tuple(word for word in self._words if word >= _FIRST_UNSPACED)

    def __contains__(self, word: str) -> bool:
        return word in self._words or word.removesuffix("s") in self._words or word.endswith(self._endings)

    def cover(self, text: str) -> bool:
        """Whether the text is made of these words alone."""
        return bool(words := words_of(text)) and all(word in self for word in words)

    def occur_in(self, text: str) -> bool:
        """Whether any whole word of the text is one of these."""
        return any(word in self for word in words_of(text))


NAME = Words(
    "name nom nombre nome naam namn navn nimi nazwa název név nume ad ad\u0131 isim nama bezeichnung denominación "
    "denominazione название наименование имя назва όνομα اسم الاسم שם 名前 名称 名稱 店名 品名 姓名 이름 상호 상호명"
)
TITLE = Words("title titel titre título titolo tytuł label タイトル 标题 제목")
THING = Words(
    "item product model shop store restaurant hotel venue place company business film movie book course event dish "
    "game song artikel produkt produit article producto produto prodotto modell modèle modelo firma товар"
)
OTHER_PARTY = Words("owner contact manager author director user chef agent supplier vendor host parent file first last")
IDENTIFIER = Words("id uuid guid pk rowid oid objectid key index idx slug unnamed")
COUNTER = Words("# no nr num number row n nº lfd 番号 序号 번호")
CONTACT = Words(
    "phone telephone tel mobile fax email mail url website web homepage link address addr street postcode zip zipcode "
    "postal telefon téléphone teléfono telefone telefono telefoon adresse adres adress dirección indirizzo endereço "
    "morada straße rue calle plz isbn sku ean barcode телефон адрес сайт "
    "電話 電話番号 电话 住所 地址 전화 전화번호 주소"
)
PROSE = Words(
    "note comment remark description summary introduction review bemerkung anmerkung beschreibung notiz remarque "
    "commentaire descripción descrizione descrição nota observaciones opmerking uwagi примечание описание "
    "備考 备注 비고"
)
MACHINERY = Words(
    "lat latitude lon lng longitude coordinate geometry image img photo thumbnail logo icon created updated modified "
    "timestamp hash"
)
SEVERAL = Words(
    "tag keyword amenity amenities facility facilities feature service sells genres categories cuisines languages "
    "ingredient allergen topping skill topic activities colours colors sizes ausstattung équipement servicio etiqueta"
)
SEARCHED_BY = Words(
    "type kind category categories class genre style cuisine food area district region neighbourhood neighborhood "
    "borough city town country price pricerange size colour color brand make material level difficulty language star "
    "rating day fuel species breed typ art kategorie küche stadt ort stadtteil bezirk preis größe farbe marke "
    "origin destination range catégorie quartier ville prix taille couleur marque tipo categoría cocina cucina "
    "zona barrio bairro ciudad cidade città precio preço prezzo talla marca soort stad prijs miasto cena "
    "тип категория кухня район город цена 種類 ジャンル エリア 地域 価格 类型 地区 价格 종류 지역 가격"
)
# Under these, a lone 1 or A is a value, and no tick.
GRADED = Words(
    "floor storey grade rank tier band zone group block wing platform gate stage phase priority score count number "
    "quantity qty age year room bedroom bathroom bed seat space etage stock étage piso planta klasse anzahl"
)
VARIANT = Words("variant variation option sku edition departure session variante varianten")
VAGUE = Words("min max from to start end low high small medium large first last adult child von bis")  # without a group
QUALITY = Words("colour color size material style price pricerange farbe größe couleur taille colore talla цвет")
LEGEND = Words(
    "key legend code symbol abbreviation meaning means explanation legende légende leyenda legenda bedeutung kürzel "
    "signification significado 凡例"
)
# What the other tables on a sheet tend to list. An entity is seldom called one of these.
SIDE_TABLE = Words(
    "person people staff employee supplier role job position shift department team day weekday date month quarter year "
    "hour time open close amount quantity rate"
)
VERSION = Words("version release firmware section chapter versión versione")

TICKS = frozenset("x yes y true 1 ja j oui sí si sì sim да 是 ✓ ✔ ✔️ ✅ ☑ ☑️ √ ○ ◯ 〇".split())  # noqa: RUF001, SIM905
CROSSES = frozenset("no n false 0 nein non não нет 否 ✗ ✘ ✕ × ❌ ☐".split())  # noqa: RUF001, SIM905
ANY = Words("any all anything anywhere anytime anyone either every alle tous toutes todos todas tutti cualquier любой")

SUM = Words(
    "total totale totaal totalt totaux sum summe summa suma soma somme gesamt insgesamt razem celkem toplam yhteensä "
    "összesen итого всего 合計 合计 総計 总计 합계"
)
PLAINLY_SUM = Words("subtotal zwischensumme gesamtsumme gesamtergebnis subtotale subtotaal 小計 小计 소계")
AVERAGE = Words("average avg mean median durchschnitt mittelwert moyenne promedio gemiddelde średnia среднее 平均 평균")
EXTREME = Words("min max minimum maximum count anzahl")

_HEADER_WORDS = (NAME, TITLE, THING, IDENTIFIER, CONTACT, PROSE, SEVERAL, SEARCHED_BY)


def is_usual_header(text: str) -> bool:
    """Whether a cell reads like a header, such as `Phone` or `Shop name`, and not as `Shop 7` or `Note:`."""
    words = words_of(text)
    if not 0 < len(words) <= 3 or text.rstrip().endswith(":") or any(map(str.isdigit, words)):
        return False
    return words[-1] in NAME or all(any(word in known for known in _HEADER_WORDS) for word in words)


def naming_rank(header: str) -> int:
    """How plainly a header says that its column names the entities: from 4 for `Name` down to 0."""
    words = words_of(header)
    if NAME.cover(header):
        return 4
    names_another = any(known.occur_in(header) for known in (OTHER_PARTY, CONTACT, SEARCHED_BY, IDENTIFIER))
    if not words or names_another:
        return 0
    if (
        words[0] in NAME
        or words[-1] in NAME
        or (words[-1].endswith("name") and words[-1] not in ("surname", "username"))
    ):
        return 3
    if words[-1] in TITLE:
        return 2
    return int(THING.cover(header))

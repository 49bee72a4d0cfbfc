import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.web.reading._parsers.document import Redirect, Unreadable
from tools.web.reading._parsers.formats import parse

MENU = "<nav><a href='/'>Home</a> <a href='/about'>About us</a></nav>"
STORY = "".join(
    f"<p>Paragraph {n} tells how the lighthouse keeper trimmed the lamp through the night.</p>"
    for n in range(30)
)


def read(body, head=""):
    return parse(f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode())


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h1>One</h1><p>a <b>b</b>c\n d</p><h3><div>Two</div></h3>", "# One\n\na bc d\n\n### Two"),
        ("<ul><li>a<ol start=3><li>b<li>c</ol><li><p>d</ul>e", "- a\n  3. b\n  4. c\n- d\n\ne"),
        ("<ol reversed><li>bronze<li>silver<li>gold</ol>", "3. bronze\n2. silver\n1. gold"),
        ("<p>a<br>b<br><br><br>c", "a\nb\n\nc"),
        ("<p>10<sup>3</sup> m<sup><a href='#n'>[4]</a></sup>", "10^3 m"),
        ("<p><span>Price</span><span>12</span> <span>T</span><span>ea</span>", "Price 12 Tea"),
        ("<p>So <math alttext='x^2'><mi>x</mi></math> grows", "So x^2 grows"),
        ("<p>seen<span hidden>not</span><script>no()</script>", "seen"),
        ("<p>a\f&#12;[Page 2]", "a [Page 2]"),
        ("<p>before</p></body></html><p>after", "before\n\nafter"),
        (
            "<pre><code class='language-py'>if a &lt; b:\n    <i>go</i>()\n</code></pre>",
            "```py\nif a < b:\n    go()\n```",
        ),
        ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
        (
            "<table><caption>Dogs</caption><tr><th>Breed<th colspan=2>Size"
            "<tr><td rowspan=2>Pug<td><td>a|b<tr><td>1<td><p>2<p>3</table>",
            "Dogs\n\n| Breed | Size |  |\n| --- | --- | --- |\n"
            "| Pug |  | a\\|b |\n| Pug | 1 | 2 3 |",
        ),
        ("<table><tr><td>Side<td><h1>Title</h1><p>Text</table>", "Side\n\n# Title\n\nText"),
    ],
)
def test_structure_becomes_light_markdown(html, markdown):
    assert read(html).text == markdown


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<span>$116.97</span><span>$145</span><span>19% off</span>", "$116.97 $145 19% off"),
        ("<del>15,99 €</del><b>12,99 €</b><i>-19%</i>", "~~15,99 €~~ 12,99 € -19%"),
        ("Now<b><i>£</i>8</b><s><i>£</i>10</s>", "Now £8 ~~£10~~"),
        ("<a href=a>2023</a><a href=b>2024</a>", "2023 2024"),
        ("<span>$</span>1<span>,299</span><span>.50</span>", "$1,299.50"),
        ("12<sup>99</sup>", "12^99"),
        ("<b>20</b>24 <span>4</span><span>2</span><span>%</span>", "2024 42%"),
    ],
)
def test_figures_stay_apart_and_whole(html, text):
    assert read(f"<p>{html}").text == text


def refreshing(content, body="Redirecting..."):
    html = f'<META HTTP-EQUIV=Refresh content="{content}">{body}'
    return parse(html.encode(), "text/html", "https://example.org/docs/old")


@pytest.mark.parametrize("content", ["0; url=new", "5;URL='/docs/new#top'", "0.5, new"])
def test_a_refresh_is_a_redirect(content):
    with pytest.raises(Redirect) as raised:
        refreshing(content)
    assert raised.value.address == "https://example.org/docs/new"


@pytest.mark.parametrize(
    ("content", "rest"),
    [("5", ""), ("5; url=old", ""), ("600; url=/out", ""), ("0;url=//[", ""), ("0; url=a", STORY)],
    ids=lambda value: value[:30],
)
def test_a_page_that_refreshes_may_still_be_content(content, rest):
    assert "Open today." in refreshing(content, f"<p>Open today.</p>{rest}").text


def test_unclosed_font_tags_are_not_nesting():
    assert read("<P><FONT size=2>line" * 1500).text.count("line") == 1500


def test_furniture_is_dropped():
    text = read(
        f"{MENU}<div class='cookieBanner'>We use cookies to count our visitors.</div>"
        f"<div class='layout sidebar-left'><h1>Lamps</h1><div>{STORY}</div>"
        "<p><a href='/next'>Next story</a></p>"
        "<div class='sidebar'>Our other lighthouses are worth a visit too.</div></div>"
        "<div id='comments'><p>What a wonderful story about a lamp this is.</p></div>"
        "<footer>Copyright the Lighthouse Society</footer>"
    ).text
    assert text == "# Lamps\n\n" + read(STORY).text


@pytest.mark.parametrize(
    "beside",
    [
        "<p>The tower is 41 metres high.</p>",
        "<table><tr><th>Part<th>Height<tr><td>Tower<td>41 metres</table>",
        "<section><h2><a href='#size'>Size</a></h2><p>It is 41 metres.</p></section>",
        "<section id='related-work'><p>The tower is 41 metres high.</p></section>",
    ],
)
def test_a_short_fact_beside_a_long_text_stays(beside):
    assert "41 metres" in read(f"{MENU}<div>{STORY}</div>{beside}").text


def test_replies_stay_in_a_discussion():
    replies = "<div class='comment'><p>Try a shorter wick, which smokes less.</p></div>"
    marked = '<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>'
    assert "shorter wick" in read(STORY + replies, marked).text
    assert "shorter wick" in read("<p>Why does my lamp smoke so much?</p>" + replies).text


def test_a_repeated_paragraph_is_dropped_unless_repetition_is_the_text():
    said = "<p>" + "The wick must be trimmed. " * 5 + "</p>"
    assert read(STORY + said * 2).text.count("wick") == 5
    assert read(said * 4).text.count("wick") == 20
    assert read(f"{STORY}<h2>Lamp</h2>{said}<h2>Stove</h2>{said}").text.count("wick") == 10


def test_teasers_are_dropped_around_an_article_but_not_in_it():
    card = "<div><h3><a href='/x'>{}</a></h3><p>{}</p></div>".format
    around = "".join(card("Foghorns", f"Horn {n} is loud. " * 15) for n in range(3))
    text = read(f"<div>{STORY}{card('Best lamp', 'Bright.')}</div><div>{around}</div>").text
    assert text.endswith("### Best lamp\n\nBright.")


def test_badges_go_and_short_replies_stay_in_a_forum():
    post = f"<div>{STORY}<div>Posts: 1,204</div><div>Use paraffin.</div></div>"
    text = read(post, "<link rel=canonical href='https://example.org/threads/1'>").text
    assert text.endswith("night.\n\nUse paraffin.")


def test_a_question_on_a_button_stays():
    text = read(f"{STORY}<button>Is it lit?</button><p>Always.</p><button>Print</button>").text
    assert text.endswith("Is it lit?\n\nAlways.")


def test_a_list_of_links_is_content_when_there_is_nothing_else():
    links = "".join(f"<li><a href='/{n}'>Report number {n}</a>" for n in range(20))
    assert read(f"{MENU}<ul>{links}</ul>").text.count("- Report number") == 20


@pytest.mark.parametrize(
    ("html", "day"),
    [
        ("<meta property='article:published_time' content='2024-03-05T23:00-08:00'>", "2024-03-05"),
        (
            '<script type="application/ld+json">{"datePublished":"2021-12-01",</script>',
            "2021-12-01",
        ),
        ("<meta name='citation_date' content='2019/07/04'>", "2019-07-04"),
        ("<time datetime='2020-02-29'>then</time>", "2020-02-29"),
        ("<time datetime='2020-01-01'>a</time><time datetime='2021-01-01'>b</time>", None),
        ("<meta name='date' content='2023-02-30'>", None),
        ("<meta name='date' content='01/02/2024'>", None),
    ],
)
def test_date(html, day):
    assert read(html + STORY).date == day


def test_title():
    assert read("<h1>C</h1>", "<title>B</title><meta property=og:title content=A>").title == "A"
    assert read("<h1>C</h1>", "<title> B\n&amp; b</title>").title == "B & b"
    assert read("<svg><title>Icon</title></svg><h1>C</h1>").title == "C"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<div id='x'></div><script src='app.js'></script>", "JavaScript"),
        ("<noscript>You need to enable JavaScript to run this app.</noscript>", "JavaScript"),
        (f"{MENU}<div id='root'></div><footer>Acme</footer><script></script>", "JavaScript"),
        (f"{MENU}<div>Loading…</div><script src='app.js'></script>", "JavaScript"),
        ("<title>Just a moment...</title><h1>example.org</h1><p>Ray ID: 8f2</p>", "bot check"),
        ("<h1>example.org</h1><p>Verifying you are human. This may take a while.", "bot check"),
        ("<p>Our systems have detected unusual traffic from your network.", "bot check"),
        (
            "<h1>Lamps</h1><p>The keeper climbed the stairs as he had for forty years, and…</p>"
            "<div class='subscribe-modal'>Subscribe now to continue reading.</div>",
            "paywall",
        ),
        ("<h1>Lamps</h1><p>This article is for subscribers only.", "paywall"),
        (
            '<script type="application/ld+json">{"isAccessibleForFree": "False"}</script>'
            "<p>The keeper climbed the stairs…",
            "paywall",
        ),
        ("<p>Bitte bestätigen.</p><div data-sitekey='k'></div>", "bot check"),
        ("<p>Der Wärter stieg…</p><div class='paywall-box'>Jetzt abonnieren</div>", "paywall"),
        ("", "no text"),
        ("<div>" * 5000 + "text", "too deeply"),
    ],
    ids=lambda value: value[:30],
)
def test_a_page_without_content_is_refused(body, cause):
    with pytest.raises(Unreadable, match=cause):
        read(body)


@pytest.mark.parametrize(
    "rest",
    [
        "<script src='app.js'></script>",
        MENU + "<footer>Subscribe to read this and more.</footer>",
        "<noscript>Please enable JavaScript to see the comments.</noscript>",
        "<p>A CAPTCHA, a paywall and JavaScript are things that websites have.</p>",
        STORY + "<p>Subscribe to continue reading. Verify you are human.</p>",
    ],
    ids=lambda value: value[:30],
)
def test_a_real_page_is_read_however_short(rest):
    assert "We open at nine." in read(f"<p>We open at nine.</p>{rest}").text


TAGS = "div p ul ol li table tr td th pre a sup span h1 nav main br script caption"
SOUP = st.lists(
    st.builds(
        "<{}{} {}>".format,
        st.sampled_from(["", "", "/"]),
        st.sampled_from(TAGS.split()),
        st.sampled_from(["", "hidden", "href=x", "colspan=3", "rowspan=0", "start=²", "class=ad"]),
    )
    | st.text(max_size=20),
    max_size=40,
)


@given(SOUP)
def test_any_markup_gives_text_or_a_reason(pieces):
    try:
        document = read("".join(pieces))
    except Unreadable as error:
        assert str(error).endswith(".")
    else:
        assert document.text.strip()
        assert not {"\f", "\0", "\r"} & set(document.text + document.title)


def after_the_story(html):
    return read(f"<main>{STORY}{html}</main>").text.rpartition("night.")[2].strip()


@pytest.mark.parametrize(
    "html",
    [
        "<h3><button aria-expanded=false aria-controls=a>{}</button></h3>"
        "<div id=a role=region hidden><p>{}</p></div>",
        "<button aria-controls=a>{}</button><div id=a role=region style='display:none'>{}</div>",
        "<button data-bs-target=#a><h3>{}</h3></button><div id=a class=hidden>{}</div>",
        "<dl><dt><button aria-expanded=false>{}</button></dt><dd hidden>{}</dd></dl>",
        "<div role=tab aria-controls=a>{}</div><div id=a role=tabpanel hidden>{}</div>",
        "<h3>{}</h3><div hidden=until-found>{}</div>",
    ],
)
def test_text_that_a_reader_can_unfold_is_kept(html):
    text = after_the_story(html.format("Shipping", "It is free over $50."))
    assert text.lstrip("# ") == "Shipping\n\nIt is free over $50."


@pytest.mark.parametrize(
    "html",
    [
        "<div id=a role=region hidden><p>Unseen.</p></div>",
        "<h3>Why?</h3><p hidden>Unseen.</p>",
        "<button aria-expanded=false aria-controls=a>More</button><div id=a hidden>Unseen.</div>",
        "<button aria-controls=a>Need help?</button><div id=a role=dialog hidden>Unseen.</div>",
        "<h3><button aria-controls=a>Why?</button></h3><div id=a hidden>So.<p hidden>Unseen.</div>",
        "<aside><p>Unseen.</p></aside>",
        "<aside class='newsletter callout'><p>Unseen.</p></aside>",
        "<table><tr><td>A<td>B<td><span hidden><img alt=Unseen></span></table>",
    ],
)
def test_other_hidden_text_and_asides_stay_out(html):
    assert "Unseen" not in after_the_story(html)


@pytest.mark.parametrize(
    "opening", ["<aside class=warning><p>", "<aside role=note><p>", "<aside><p><b>Caution:</b> "]
)
def test_a_callout_is_part_of_the_text(opening):
    assert "Never give honey" in after_the_story(f"{opening}Never give honey to infants.</aside>")


@pytest.mark.parametrize(
    "icon",
    [
        "<img alt=Yes>",
        "<svg aria-label=Yes></svg>",
        "<div><svg><title>Yes</title></svg></div>",
        "<i class=tick title=Yes></i>",
        "<svg></svg> <span class=sr-only>Yes</span>",
        "<input type=checkbox checked disabled>",
        "<img alt=Tick> Yes",
    ],
)
def test_an_icon_in_a_cell_gives_its_label(icon):
    text = after_the_story(f"<table><tr><th>Feature<th>Pro<tr><td>Backups<td>{icon}</table>")
    assert text.endswith("| Backups | Yes |")


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("Price: <del>$120</del> <ins>$80</ins>", "Price: ~~$120~~ $80"),
        ("Price: <s><del>$120 </del></s>$80", "Price: ~~$120~~ $80"),
        ("<span style='text-decoration:line-through'>$120</span>$80", "~~$120~~ $80"),
        ("<div class=line-through>$120</div>$80", "~~$120~~\n\n$80"),
        ("<span class=hover:line-through>$80</span><s></s>", "$80"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1/2"),
        ("1<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "1 1/2"),
        ("<math><mn>1</mn> <mfrac><mn>1</mn> <mn>2</mn></mfrac></math>", "1 1/2"),
        ("1<sup>1</sup>/<sub>2</sub> cups", "1 1/2 cups"),
        ("<math><msup><mn>10</mn><mn>3</mn></msup><mi>x</mi></math>", "10^3 x"),
        (
            "<math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt><mn>2</mn></msqrt>"
            "</mfrac><annotation>tex</annotation></math><span class=katex-html>2a+1</span>",
            "(a+1)/(√2)",
        ),
    ],
)
def test_formatting_that_changes_a_figure_is_kept(html, text):
    assert after_the_story(f"<div>{html}</div>") == text


@pytest.mark.parametrize(
    "html",
    [
        "<div class='plan popular'><h2>Pro</h2><p>{} for $15</p><button>Buy</button></div>",
        "<div class=plan>Free</div><div class='plan recommended'>{}<button>Ask</button></div>",
        "<form action=/cart/add><span>49,99 €</span><p>{}</p><button>Add</button></form>",
        "<div id=chocolate-chip-cookie-recipe><h2>Ingredients</h2><ul><li>225 g {}</ul></div>",
        "<div id=informed-consent><p>{}: patients must sign before surgery.</p></div>",
        "<div class=section id=copyright-law><h2>{}</h2></div>",
        "<dl><dt id=re.search>{}(pattern)</dt><dd>Scans.</dd></dl>",
        "<div class=menu><div class=menu-item><h3>{}</h3><span>8.50</span></div></div>",
        "<div class=share-price>{}: 412.5p</div>",
        "<p>{}: <a href=tel:1>0113 496 0000 000</a></p>",
        "<p><a href=mailto:a@b.org>{}@harbour.org</a></p>",
        "<h2>Member states</h2><ul><li><a href=/a>Austria</a><li><a href=/b>{}</a></ul>",
        "<p>The members are:</p><ul><li><a href=/a>{}</a></ul>",
        "<figure><table><tr><td>1<td>2</table><figcaption class=caption>{}</figcaption></figure>",
    ],
)
def test_content_that_looks_like_furniture_stays(html):
    assert "Wanted" in after_the_story(html.format("Wanted"))


@pytest.mark.parametrize(
    "html",
    [
        "<div class=cookie-notice><p>Unseen cookies count our visitors.<button>OK</button></div>",
        "<div class=share><p>Unseen: tell your friends about it</p><a href=/x><svg/></a></div>",
        "<div class=popular><h2>Unseen</h2><a href=/x>A kettle for $20 that we like</a></div>",
        "<form><p>Unseen news in your inbox, every single morning.</p><input></form>",
        "<h2>Related stories</h2><ul><li><a href=/a>Unseen</a></ul>",
        "<p><a href='mailto:?subject=Lamps'>Unseen</a></p>",
        "<figure><img src=a><figcaption>Unseen</figcaption></figure>",
    ],
)
def test_furniture_within_the_main_text_still_goes(html):
    assert "Unseen" not in after_the_story(html)


@pytest.mark.parametrize("tag", ["main", "div"])
def test_a_price_stays_beside_a_long_description(tag):
    top = "<div class=top><h1>Kettle</h1><div class=price>$49.99</div><div>In stock</div></div>"
    text = read(f"{MENU}<{tag}>{top}<div class=description>{STORY}</div></{tag}>").text
    assert text.startswith("# Kettle\n\n$49.99\n\nIn stock\n\nParagraph 0")

import pytest

from agent.evidence.citations import check
from agent.evidence.sources import Source


def only(claim, text):
    source = Source(n=1, url="", title="", status="read", text=text)
    (citation,) = check(f"{claim} [1]", {1: source})
    return citation


@pytest.mark.parametrize(
    ("given", "same", "wrong", "converted"),
    [
        ("50 mcg", "50 µg", "50 mg", "0.05 mg"),
        ("50 μg", "50 micrograms", "50 mg", "0.05 mg"),
        ("2 tbsp", "2 tablespoons", "2 tsp", "6 tsp"),
        ("8 fl oz", "8 fluid ounces", "8 ml", "237 ml"),
        ("100 Mbps", "100 Mbit/s", "100 Gbps", "0.1 Gbps"),
        ("100 Mb/s", "100 megabits per second", "100 MB/s", "12.5 MB/s"),
        ("75 kWh", "75 kilowatt-hours", "75 MWh", "0.075 MWh"),
        ("5 mW", "5 milliwatts", "5 MW", "0.005 W"),
        ("12 V", "12 volts", "12 A", "12,000 mV"),
        ("200 kcal", "200 calories", "200 kJ", "837 kJ"),
        ("32 psi", "32 PSI", "32 bar", "2.2 bar"),
        ("25°C", "25 degrees Celsius", "25 degrees Fahrenheit", "77°F"),
        ("350°F", "350 degrees F", "350 C", "175 ℃"),
        ("25°C", "25 degrees", "30 degrees", "77 degrees Fahrenheit"),
        ("5 mg/kg", "5 mg per kilogram", "5 mg/lb", "2.3 mg/lb"),
        ("½ cup", "1/2 cup", "¾ cup", "120 ml"),
        ("1/2 cup", "half a cup", "2 cups", "8 tbsp"),
        ("1½ cups", "1.5 cups", "½ cup", "360 ml"),
        ("1 1/2 cups", "one and a half cups", "1 cup", "360 ml"),
        ("0.33 cup", "⅓ cup", "2/3 cup", "80 ml"),
        ("¾ tsp", "three quarters of a teaspoon", "a quarter teaspoon", "3.7 ml"),
        ("¼ to ½ cup", "1/4-1/2 cup", "1/4-3/4 cup", "60-120 ml"),
        ("two-thirds", "2/3", "three-quarters", "67%"),
    ],
)
def test_a_quantity_needs_its_value_and_its_unit(given, same, wrong, converted):
    sentence = "The usual starting amount is {} for adults."
    found = [
        only(sentence.format(q), sentence.format(given)).found for q in (same, wrong, converted)
    ]
    assert found == [True, False, None]


@pytest.mark.parametrize(
    ("given", "same", "wrong"),
    [
        ("400 IU", "400 IU", "400 mg"),
        ("400 mg", "400 mg", "400 IU"),
        ("60 dB", "60 decibels", "60 rpm"),
        ("5 mmol/L", "5 mmol per litre", "5 mg/dL"),
        ("500,000", "half a million", "a quarter of a million"),
        ("3/4/2021", "March 4, 2021", "3/5/2021"),
        ("9am to 5pm", "9–5 pm", "8–5 pm"),
        ("9am to 5pm", "9–5", "9–6"),
        ("09:00–17:00", "9 to 5", "8 to 5"),
        ("10–4", "10 am to 4 pm", "10 am to 4:30 pm"),
        ("100 km/h", "100 km per hour", "100 km"),
        ("5 mg/kg", "5 mg for each kilogram", "5 mg for each pound"),
        ("1/5 cup", "0.2 cup", "5 cups"),
        ("24/7", "24/7", "24/5"),
        ("4/5", "4 out of 5", "3/5"),
        ("3 out of 4 stars", "3/4 stars", "1/4 stars"),
    ],
)
def test_unknown_units_and_other_slashes(given, same, wrong):
    sentence = "The label on the box says {} in large print."
    found = [only(sentence.format(q), sentence.format(given)).found for q in (same, wrong)]
    assert found == [True, False]


@pytest.mark.parametrize(
    ("given", "claimed", "found"),
    [
        ("Monday to Friday", "Mon–Fri", True),
        ("Mon-Fri", "Monday through Friday", True),
        ("Tues and Thurs", "Tuesdays and Thursdays", True),
        ("Monday to Friday", "Mon-Sat", False),
        ("Mon–Fri", "on Sunday", False),
        ("in the sun", "on Sunday", False),
        ("Mon–Fri", "on Wednesday", None),
        ("on weekdays", "Monday to Friday", None),
    ],
)
def test_days_of_the_week(given, claimed, found):
    assert only(f"The clinic is open {claimed}.", f"The clinic is open {given}.").found is found


@pytest.mark.parametrize(
    ("claim", "found"),
    [
        ("At $749, it is $151 under your budget.", None),
        ("The Zeta costs $749, which leaves $151 of your budget.", None),
        ("At $749, it is under budget by $151.", None),
        ("At $749, it is $151 below your $900 limit.", None),
        ("At $749, it is $251 under your $900 budget.", False),
        ("At $799, it is $101 under your budget.", False),
        ("The Zeta costs $799, under your budget.", False),
    ],
)
def test_a_difference_from_the_readers_budget(claim, found):
    assert only(claim, "The Zeta costs $749. It has a bright screen.").found is found


def test_a_struck_price_is_not_the_price():
    page = "The kettle's price: ~~$120~~ $80"
    assert only("The kettle's price is $80.", page).found is True
    assert only("The kettle's price was $120.", page).found is True
    assert only("The kettle's price is $120.", page).reason == "the source has struck out $120"


@pytest.mark.parametrize(("given", "claimed"), [("5 mg/kg", "5 mg"), ("5 mg", "5 mg/kg")])
def test_an_amount_is_not_taken_for_a_rate(given, claimed):
    citation = only(f"The usual dose is {claimed}.", f"The usual dose is {given}.")
    assert citation.found is None
    assert "as a rate" in citation.reason


def test_a_missing_decade_is_named_as_one():
    citation = only("The mill closed in the 1970s.", "The mill closed in 1985.")
    assert citation.reason == "the source does not have 1970s"

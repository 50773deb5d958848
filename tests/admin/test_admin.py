import pytest
from django.contrib import admin
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from agents.models import Rule


@pytest.fixture
def site(bench, client):
    client.force_login(bench.admin)
    return client


def test_every_list_and_its_first_row_open(bench, site):
    bench.hold()
    for model in admin.site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        assert site.get(reverse(f"{name}_changelist"), {"q": "race"}).status_code == 200
        if row := model.objects.first():
            assert site.get(reverse(f"{name}_change", args=[row.pk])).status_code == 200


def test_a_change_is_saved_with_who_made_it(bench, site):
    rule = Rule.objects.get()
    site.post(reverse("admin:agents_rule_change", args=[rule.pk]), {"max_trade": "750"})
    latest = rule.history.latest()
    assert (latest.max_trade, latest.history_user) == (750, bench.admin)
    assert "admin" in site.get(reverse("admin:agents_rule_history", args=[rule.pk])).text


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"scope": "global"}, "already a rule for this scope"),
        ({"scope": "tag", "target": "x", "profit_floor": "0.8"}, "could mean 0.8% or 80%"),
        ({"scope": "tag", "target": "x", "profit_floor": "180%"}, "less than or equal to 100"),
        ({"scope": "tag"}, "Say which tag"),
        ({"scope": "tag", "target": "x", "max_exposure": "5"}, "only a global rule"),
        ({"scope": "tag", "target": "x", "allowed_bases": "gossip"}, "gossip is not a basis"),
    ],
)
def test_a_bad_rule_is_refused_with_its_cause(site, values, message):
    assert message in site.post(reverse("admin:agents_rule_add"), values).text
    assert Rule.objects.count() == 1


def test_the_global_rule_cannot_be_deleted(site):
    url = reverse("admin:agents_rule_delete", args=[Rule.objects.get().pk])
    assert site.post(url, {"post": "yes"}).status_code == 403


def test_the_rule_in_force_names_the_source_of_each_value(bench, site):
    bench.race()
    bench.watch()
    bench.rule("event", "race", max_trade=70)
    page = site.get(
        reverse("admin:agents_rule_effective"), {"agent": bench.agent.pk, "market": "race-a"}
    ).text
    assert "<td>max_trade</td><td>70</td><td>rule for event race</td>" in page
    assert "<td>max_exposure</td><td>5000</td><td>global rule</td>" in page


def test_a_preview_shows_the_effect_on_current_opportunities_and_saves_nothing(bench, site):
    bench.race()
    bench.cycle()
    rule = Rule.objects.get()
    page = site.post(reverse("admin:agents_rule_preview") + f"?rule={rule.pk}", {"max_trade": "45"}).text
    assert "<td>Wanted: $90.00 for a sure $10.00.</td><td>Wanted: $45.00 for a sure $5.00.</td>" in page
    assert Rule.objects.get().max_trade == 2000


def test_an_import_can_be_tried_first(site):
    def upload(**options):
        file = SimpleUploadedFile("rules.csv", b"scope;max_trade\nglobal;12,50")
        return site.post(reverse("admin:agents_rule_import_file"), {"file": file, **options}).text

    assert "max_trade from 2000 to 12.5" in upload(dry_run="on")
    assert Rule.objects.get().max_trade == 2000
    upload()
    assert '"12.5"' in site.get(reverse("admin:agents_rule_export", args=["csv"])).text


def test_a_stale_rule_form_does_not_undo_someone_elses_change(bench, site):
    url = reverse("admin:agents_rule_change", args=[Rule.objects.get().pk])

    def opened():
        form = site.get(url).context["adminform"].form
        return {field.name: field.value() for field in form if field.value() is not None}

    stale = opened()
    bench.rule(max_exposure=300)
    assert "max_exposure is now 300" in site.post(url, stale | {"note": "Mine"}).text
    assert Rule.objects.values_list("max_exposure", "note").get() == (300, "")
    site.post(url, opened() | {"note": "Mine"})
    assert Rule.objects.values_list("max_exposure", "profit_floor", "note").get() == (300, 80, "Mine")


def test_an_earlier_version_of_a_rule_can_be_restored(bench, site):
    rule = bench.rule(max_trade=300)
    url = reverse("admin:agents_rule_simple_history", args=[rule.pk, rule.history.earliest().pk])
    form = site.get(url).context["adminform"].form
    site.post(url, {field.name: field.value() for field in form if field.value() is not None})
    assert Rule.objects.get().max_trade == 2000

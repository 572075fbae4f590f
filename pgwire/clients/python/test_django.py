import io
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

import django
import pytest
from django.apps import apps
from django.conf import settings
from django.contrib.postgres.aggregates import ArrayAgg
from django.core.management import call_command
from django.db import IntegrityError, OperationalError, connection, models, transaction
from django.db.models import Avg, Count, Exists, F, OuterRef, Q, Subquery, Sum, Window
from django.db.models.functions import ExtractHour, Rank, TruncDate


def manage(*args, **options):
    out = io.StringIO()
    call_command(*args, stdout=out, **options)
    return out.getvalue()


@pytest.fixture(scope="module")
def site(shared_database, tmp_path_factory):
    db = shared_database
    folder = tmp_path_factory.mktemp("django")
    (folder / "shop_migrations").mkdir()
    (folder / "shop_migrations" / "__init__.py").touch()
    sys.path.append(str(folder))
    stock = ["admin.apps.SimpleAdminConfig", "auth", "contenttypes", "sessions", "sites", "flatpages", "redirects"]
    settings.configure(
        DATABASES={
            "default": {
                "ENGINE": "django.db.backends.postgresql",
                "HOST": db.host,
                "PORT": db.port,
                "NAME": db.name,
                "USER": "postgres",
            }
        },
        INSTALLED_APPS=[f"django.contrib.{app}" for app in [*stock, "postgres"]] + ["shop"],
        MIGRATION_MODULES={"shop": "shop_migrations"},
        SECRET_KEY="test",
    )
    django.setup()
    manage("makemigrations", "shop")
    manage("migrate")
    yield apps.get_app_config("shop").models_module
    connection.close()


@pytest.fixture
def shop(site):
    manage("flush", interactive=False)
    pen, ink = site.Product.objects.bulk_create(
        [
            site.Product(name="Pen", price="2.50", details={"color": "red", "size": {"mm": 140}}, sizes=[1, 2]),
            site.Product(name="Ink", price=8),
        ]
    )
    pen.tags.create(name="office")
    late = datetime(2024, 3, 1, 23, 30, tzinfo=UTC)
    site.Sale.objects.bulk_create(
        site.Sale(product=product, quantity=n, at=late + timedelta(hours=n - 1))
        for product, n in [(pen, 1), (pen, 2), (ink, 4)]
    )
    return site


def concurrently(work, items):
    def run(item):
        try:
            return work(item)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(run, items))


def test_stock_migrations_run_both_ways(shop):
    assert "[ ]" not in manage("showmigrations")
    manage("migrate", "contenttypes", "zero")
    assert "auth_user" not in connection.introspection.table_names()
    manage("migrate")
    user = apps.get_model("auth.User").objects.create_user("ann")
    group = user.groups.create(name="staff")
    group.permissions.set(apps.get_model("auth.Permission").objects.filter(codename="add_sale"))
    assert user.get_all_permissions() == {"shop.add_sale"}


def test_lookups(shop):
    for condition in (
        Q(name__iexact="PEN"),
        Q(name__istartswith="p", name__regex="n$"),
        Q(worth=25, price__range=(2, 3)),
        Q(details__color="red"),
        Q(details__size__mm__gt=100),
        Q(details__has_key="size"),
        Q(details__color__in=["red", "blue"]),
        Q(details__contains={"color": "red"}),
        Q(sizes__contains=[2], sizes__len=2, sizes__0=1),
        Q(tags__name="office"),
        ~Q(sale__quantity=4),
        Exists(shop.Sale.objects.filter(product=OuterRef("pk"), at__date=date(2024, 3, 1), at__week_day=6)),
    ):
        with django.utils.timezone.override(UTC):
            assert [p.name for p in shop.Product.objects.filter(condition)] == ["Pen"], condition


def test_reports(shop):
    sales = shop.Sale.objects.order_by("id")
    assert sales.aggregate(
        total=Sum(F("quantity") * F("product__price")), mean=Avg("quantity", filter=Q(id__lt=3))
    ) == {
        "total": Decimal("39.50"),
        "mean": 1.5,
    }
    zone = ZoneInfo("Europe/Warsaw")
    assert sales.values_list(TruncDate("at", tzinfo=zone), ExtractHour("at", tzinfo=zone))[0] == (date(2024, 3, 2), 0)
    assert list(sales.datetimes("at", "month", tzinfo=zone)) == [datetime(2024, 3, 1, tzinfo=zone)]
    assert [s.quantity for s in sales.order_by("product", "-at").distinct("product")] == [2, 4]
    ranked = sales.annotate(rank=Window(Rank(), partition_by="product", order_by="-quantity"))
    assert [s.id for s in ranked.filter(rank=1)] == [2, 3]
    first = Subquery(sales.filter(product=OuterRef("pk")).values("quantity")[:1])
    products = shop.Product.objects.annotate(n=Count("sale"), all=ArrayAgg("sale__id", order_by="-sale__id"), q=first)
    assert list(products.filter(n__gt=1).values_list("name", "all", "q")) == [("Pen", [2, 1], 1)]
    assert [s.id for s in sales.iterator(chunk_size=2)] == [1, 2, 3]


def test_writes(shop):
    sale = shop.Sale.objects.create(product_id=2, warranty=timedelta(days=30), buyer="2001:db8::1")
    sale.refresh_from_db()
    assert (sale.warranty, sale.buyer) == (timedelta(days=30), "2001:db8::1")
    assert abs(sale.at - datetime.now(UTC)) < timedelta(minutes=5)

    products = list(shop.Product.objects.order_by("id"))
    for product in products:
        product.stock = product.id
    assert shop.Product.objects.bulk_update(products, ["stock"]) == 2
    assert [p.worth for p in shop.Product.objects.order_by("id")] == [Decimal("2.50"), 16]
    tags = [shop.Tag(name="office"), shop.Tag(name="new")]
    shop.Tag.objects.bulk_create(tags, update_conflicts=True, unique_fields=["name"], update_fields=["name"])
    assert [t.id for t in tags] == [1, 3]
    assert products[0].delete() == (4, {"shop.Product_tags": 1, "shop.Sale": 2, "shop.Product": 1})


def test_constraints(shop):
    with transaction.atomic():
        shop.Sale.objects.create(product_id=50)
        with pytest.raises(IntegrityError, match="foreign key"), transaction.atomic():
            connection.check_constraints()
        with pytest.raises(IntegrityError, match="price_positive"), transaction.atomic():
            shop.Product.objects.create(name="Free", price=0)
        shop.Product.objects.create(id=50, name="Late", price=1)
    with pytest.raises(IntegrityError, match="foreign key"), transaction.atomic():
        shop.Sale.objects.create(product_id=51)
    with pytest.raises(django.core.exceptions.ValidationError, match="one_name"):
        shop.Product(name="PEN", price=1).validate_constraints()
    assert shop.Sale.objects.count() == 4


def test_rows_swap_places_under_a_deferred_key(shop):
    slots = shop.Slot.objects.bulk_create(shop.Slot(position=i) for i in (1, 2))
    with transaction.atomic():
        for slot in slots:
            slot.position = 3 - slot.position
            slot.save()
    with pytest.raises(IntegrityError, match="one_place"), transaction.atomic():
        shop.Slot.objects.create(position=1)
    concurrently(lambda i: shop.Slot.objects.get_or_create(position=i // 4), range(12, 80))
    assert [s.position for s in shop.Slot.objects.order_by("id")[:2]] == [2, 1]
    assert [s.position for s in shop.Slot.objects.order_by("position")] == list(range(1, 20))


def test_fixtures_reset_sequences(shop, tmp_path):
    dump = manage("dumpdata", "shop")
    (tmp_path / "shop.json").write_text(dump)
    manage("flush", interactive=False)
    manage("loaddata", tmp_path / "shop.json")
    assert manage("dumpdata", "shop") == dump
    assert shop.Sale.objects.create(product_id=1).id == 4


def test_schema_changes_roll_back(shop):
    def describe():
        with connection.cursor() as cursor:
            introspection = connection.introspection
            return introspection.get_table_description(cursor, "shop_tag"), introspection.get_constraints(
                cursor, "shop_tag"
            )

    before = describe()
    with pytest.raises(KeyError), connection.schema_editor() as editor:
        for old, name, new in [
            ("name", "label", models.TextField(null=True, db_index=True)),
            ("id", "id", models.AutoField(primary_key=True)),
        ]:
            new.set_attributes_from_name(name)
            new.model = shop.Tag
            editor.alter_field(shop.Tag, shop.Tag._meta.get_field(old), new)
        assert [(c.name, c.type_code, c.null_ok) for c in describe()[0]] == [("id", 23, False), ("label", 25, True)]
        raise KeyError
    assert describe() == before


def test_inspectdb(shop):
    lines = {line.strip() for line in manage("inspectdb").splitlines()}
    assert lines >= {
        "class ShopProduct(models.Model):",
        "id = models.BigAutoField(primary_key=True)",
        "name = models.CharField(max_length=40, db_comment='As on the label')",
        "name = models.CharField(unique=True, max_length=50)",
        "price = models.DecimalField(max_digits=8, decimal_places=2)",
        "code = models.CharField(max_length=5, db_collation='C')",
        "details = models.JSONField()",
        "product = models.ForeignKey(ShopProduct, models.DO_NOTHING)",
        "warranty = models.DurationField(blank=True, null=True)",
        "unique_together = (('product', 'tag'),)",
        "db_table_comment = 'What is sold'",
    }
    assert not [line for line in lines if "Unable to inspect" in line]
    with connection.cursor() as cursor:
        found = connection.introspection.get_constraints(cursor, "shop_product")
    assert (found["on_sale"]["columns"], found["on_sale"]["orders"]) == (["price", "name"], ["DESC", "ASC"])
    assert (found["by_details"]["type"], found["price_positive"]["columns"]) == ("gin", ["price"])
    assert found["one_name"]["definition"] == (
        "CREATE UNIQUE INDEX one_name ON public.shop_product USING btree (lower((name)::text))"
    )


def test_concurrent_sales_never_oversell(shop):
    @transaction.atomic
    def buy(_):
        shop.Tag.objects.get_or_create(name="hot")
        sold = shop.Product.objects.filter(name="Ink", stock__gt=0).update(stock=F("stock") - 1)
        if sold:
            shop.Sale.objects.create(product_id=2)
        return sold

    assert sum(concurrently(buy, range(30))) == 10
    assert (shop.Sale.objects.count(), shop.Product.objects.get(name="Ink").stock) == (13, 0)
    assert shop.Tag.objects.filter(name="hot").count() == 1


def test_workers_share_a_queue(shop):
    shop.Sale.objects.bulk_create(shop.Sale(product_id=1) for _ in range(37))
    waiting = shop.Sale.objects.filter(shipped=False).select_related("product").order_by("id")

    @transaction.atomic
    def ship():
        if sale := waiting.select_for_update(skip_locked=True, of=["self"]).first():
            sale.shipped = True
            sale.save()
            return sale.id

    with transaction.atomic():
        waiting.select_for_update().first()
        with pytest.raises(OperationalError, match="could not obtain lock"):
            concurrently(transaction.atomic(lambda _: waiting.select_for_update(nowait=True).first()), [0])
    shipped = concurrently(lambda _: list(iter(ship, None)), range(4))
    assert sorted(sum(shipped, [])) == list(range(1, 41))

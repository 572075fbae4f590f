from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Lower, Now


class Tag(models.Model):
    name = models.SlugField(unique=True)


class Product(models.Model):
    name = models.CharField(max_length=40, db_index=True, db_comment="As on the label")
    price = models.DecimalField(max_digits=8, decimal_places=2)
    stock = models.PositiveIntegerField(db_default=10)
    worth = models.GeneratedField(
        expression=F("price") * F("stock"),
        output_field=models.DecimalField(max_digits=12, decimal_places=2),
        db_persist=True,
    )
    details = models.JSONField(default=dict)
    sizes = ArrayField(models.IntegerField(), default=list)
    tags = models.ManyToManyField(Tag)

    class Meta:
        db_table_comment = "What is sold"
        constraints = [
            models.CheckConstraint(condition=Q(price__gt=0), name="price_positive"),
            models.UniqueConstraint(Lower("name"), name="one_name"),
        ]
        indexes = [
            models.Index(fields=["-price", "name"], condition=Q(stock__gt=0), name="on_sale"),
            GinIndex(fields=["details"], name="by_details"),
        ]


class Slot(models.Model):
    position = models.IntegerField()
    code = models.CharField(max_length=5, db_collation="C", default="")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["position"], deferrable=models.Deferrable.DEFERRED, name="one_place")
        ]


class Sale(models.Model):
    product = models.ForeignKey(Product, models.CASCADE)
    quantity = models.SmallIntegerField(default=1)
    at = models.DateTimeField(db_default=Now())
    warranty = models.DurationField(null=True)
    buyer = models.GenericIPAddressField(null=True)
    shipped = models.BooleanField(default=False)

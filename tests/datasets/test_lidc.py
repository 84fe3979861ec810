from scipy.stats import mannwhitneyu

from radstats.datasets import lidc, lidc_readers


def test_nodules():
    nodules = lidc()
    assert (len(nodules), nodules.malignant.sum()) == (1713, 556)
    assert nodules.nodule.is_unique
    assert nodules.notna().all().all()
    assert set(nodules.vendor) == {"GE", "Siemens", "Philips", "Toshiba"}
    assert set(nodules.nodule_type) == {"solid", "part-solid", "non-solid"}
    assert nodules.filter(like="shape_").shape[1] == 24
    benign, malignant = (sizes for _, sizes in nodules.groupby("malignant").diameter)
    assert 0.90 < mannwhitneyu(malignant, benign).statistic / len(malignant) / len(benign) < 0.92


def test_the_label_is_the_median_rating_which_is_not_among_the_predictors():
    nodules = lidc().set_index("nodule")
    rating = lidc_readers().groupby("nodule").malignancy.median()
    assert nodules.malignant.to_dict() == (rating[rating != 3] > 3).to_dict()
    assert "malignancy" not in nodules


def test_each_outline_appears_once():
    readers = lidc_readers()
    assert len(readers) == 6859
    assert not readers.duplicated(["nodule", "reader"]).any()
    assert set(readers.reader) == {1, 2, 3, 4}

import pandas as pd
import pytest

from radstats.data.feature_names import is_export_metadata, is_radiomic_feature
from radstats.data.flow import Flow
from radstats.data.join import join, unmatched
from radstats.data.reading.read import read
from radstats.describe.check import check_data
from radstats.errors import RadstatsWarning

pytestmark = pytest.mark.real_data


def test_dong2022(real_data):
    file = real_data / "dong2022/Dong2022.csv.gz"
    data = read(file)
    plain = pd.read_csv(file, engine="pyarrow")
    pd.testing.assert_frame_equal(data, plain.assign(ID=plain.ID.str.strip()), check_exact=True)
    assert sum(map(is_radiomic_feature, data)) == 851


def test_lifex_is_features_and_metadata(real_data):
    with pytest.warns(RadstatsWarning, match="no values for 34 features"):
        data = read(real_data / "lifex/lifex_Texture_ImSure_Absolute.csv")
    features = data[[name for name in data if is_radiomic_feature(name)]]
    assert all(is_export_metadata(name) for name in data if name not in features)
    assert features.select_dtypes("number").shape == features.shape == (90, 128)


def test_radiogenomics_accounts_for_every_patient(real_data):
    folder = real_data / "radiogenomics"
    features, ct = read(folder / "Sandy-Captk.csv"), read(folder / "Sandy-CT-parameters.xlsx")
    assert features.select_dtypes("number").shape == (206, 102)
    assert len(check_data(features).columns("duplicated")) == 1
    on = {"SubjectID": "clc"}
    with pytest.warns(RadstatsWarning, match="Near matches, not applied: 37"):
        assert len(join(features, ct, on=on)) == 167
    near = unmatched(features, ct, on=on).query("table == 'left'").dropna()
    assert (near.id + "L" == near.near_match).all()

    flow = Flow(features, cluster="SubjectID")
    ct["clc"] = ct["clc"].str.removesuffix("L")
    data = join(features, ct, on=on, flow=flow, reason="No CT parameters")
    clinical = read(folder / "clinical-demographics.csv")
    data = join(data, clinical, on={"SubjectID": "id"}, flow=flow)
    assert (len(data), len(flow.lost())) == (204, 2)


def test_radiogenomics_labels(real_data):
    file = next((real_data / "radiogenomics").glob("NSCLC*.csv"))
    data = read(file, missing="Not collected")
    assert (data["Survival Status"] == "Dead").sum() == 63
    assert data["Weight (lbs)"].dtype == float
    written = pd.read_csv(file)["Date of Death"]
    assert data["Date of Death"].tolist() == pd.to_datetime(written, format="%m/%d/%Y").tolist()


def test_ispy2_loses_nobody(real_data):
    mri = read(real_data / "ispy2/Multi-feature-MRI-NACT-Data.xlsx")
    clinical = read(real_data / "ispy2/ISPY2-Imaging-Cohort-1-Clinical-Data.xlsx")
    flow = Flow(clinical, cluster="Patient_ID")
    on = {"Patient_ID": "CLINICAL-TRIAL-SUBJECT-ID"}
    data = join(clinical, mri, on=on, flow=flow, reason="No MRI at all four visits")
    assert data.Patient_ID.dtype == "int64"
    assert (len(data), flow["patients_excluded"].estimate) == (384, 601)

from dermdesk.reports.wording import SYNTHETIC


def test_the_example_is_marked_everywhere_and_never_meets_a_real_lesion(doctor, photos):
    doctor.press("Try the example")
    assert "Synthetic" in doctor.sees()
    doctor.menu("View", "Registry")
    assert "Synthetic" in doctor.sees()
    doctor.menu("View", "Lesion")
    doctor.press("Case report")
    assert SYNTHETIC in doctor.save_report()
    assert len(doctor.questions) == 1

    doctor.menu("View", "Patients")
    workspace = doctor.desk.session.workspace
    doctor.choose_patient(workspace.patients.search()[0].patient.code)
    assert "Synthetic example" in doctor.sees()
    doctor.menu("Patient", "Patient summary")
    assert SYNTHETIC in doctor.save_report()
    doctor.drop(photos("nevus")[0])
    assert "takes no real photo" in doctor.dismiss_message()

    doctor.menu("View", "Lesion")
    doctor.drop(photos("nevus")[0])
    doctor.press("Case report")
    report = doctor.save_report()
    assert "SYN" not in report
    assert len(doctor.questions) == 1

    doctor.window.close()
    doctor.wait()
    assert not workspace.folder.exists()

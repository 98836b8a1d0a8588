from django.contrib.auth import get_user


def test_sign_up_sign_out_sign_in_and_change_password(client):
    assert "word embeddings" in client.get("/").text
    client.post(
        "/sign-up/", {"username": "ada", "password1": "first-secret", "password2": "first-secret"}
    )
    assert get_user(client).username == "ada"

    new = {"new_password1": "second-secret", "new_password2": "second-secret"}
    assert "entered incorrectly" in client.post("/password/", {"old_password": "no", **new}).text
    client.post("/password/", {"old_password": "first-secret", **new})
    assert get_user(client).is_authenticated

    client.post("/sign-out/")
    client.post("/sign-in/", {"username": "ada", "password": "first-secret"})
    assert get_user(client).is_anonymous
    client.post("/sign-in/", {"username": "ada", "password": "second-secret"})
    assert get_user(client).is_authenticated


def test_a_taken_name_and_a_weak_password_are_refused(client, owner):
    page = client.post(
        "/sign-up/", {"username": "Owner", "password1": "password", "password2": "password"}
    ).text
    assert "already exists" in page
    assert "too common" in page

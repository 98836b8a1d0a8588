from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.core.management import call_command
from django.core.management.base import CommandError, CommandParser

from embeddings.management.portal_command import PortalCommand
from embeddings.models import ApiKey


class Command(PortalCommand):
    help = "Print a new API key, creating the user if needed."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--name", default="", help="A note on what the key is for.")

    def handle(self, *args: Any, username: str, name: str, **options: Any) -> None:
        call_command("migrate", verbosity=0, interactive=False)
        user = User.objects.filter(username__iexact=username).first()
        if user is None:
            try:
                User._meta.get_field("username").clean(username, None)
            except ValidationError as error:
                raise CommandError(error.messages[0]) from None
            user = User.objects.create_user(username)
        if not user.is_active:
            raise CommandError(
                f"The account {user} is switched off; make it active in /admin/ first."
            )
        self.stdout.write(ApiKey.issue(user, name))

"""The home screen: Continue, the theme cards, the settings, the library and the trash."""

from dataclasses import asdict, dataclass, replace

from storyforge.errors import InputError
from storyforge.models.upgrade import ModelUpgrade
from storyforge.plugins.installer import PluginInstaller
from storyforge.plugins.runner import PluginRunner
from storyforge.storage.profiles import DEFAULT_PROFILE_ID, Profile
from storyforge.storage.summary import StorySummary, filter_summaries
from storyforge.web.messages import LibraryFilter, Request, Response
from storyforge.web.renderer import Renderer, build_frame_text
from storyforge.web.services import ServiceRegistry
from storyforge.web.views.narration import request_home_narration
from storyforge.web.views.settings import apply_settings

# A filter's results need no further tap on "Show more stories" up to this count.
MIN_FILTERED_LIMIT = 60


@dataclass(frozen=True, slots=True)
class LibraryPage:
    summaries: list[StorySummary]
    total_count: int  # of the matches, including those past the limit


class HomeViews:
    def __init__(
        self,
        renderer: Renderer,
        plugins: PluginRunner,
        installer: PluginInstaller,
        upgrade: ModelUpgrade | None,
    ) -> None:
        """`upgrade` is None on a Space."""
        self._renderer, self._upgrade = renderer, upgrade
        self._plugins, self._installer = plugins, installer

    def show_home(self, services: ServiceRegistry, request: Request) -> Response:
        repository, scheduler = services.repository, services.scheduler
        service = services.get_active_service()
        catalog = service.catalog
        summaries, profiles = repository.list_summaries(), repository.profiles.list_profiles()
        unfinished = filter_summaries(summaries, is_finished=False)
        # The undo notice survives the polls that follow a removal, which repeat `story_id`.
        removed_id = request.story_id if request.action in ("remove_story", "show_home") else ""
        # Read before rendering, so that a change in between is still followed by a poll.
        is_busy = (
            scheduler.progress.stage != "ready"
            or (self._upgrade and self._upgrade.is_running)
            or self._plugins.is_loading
        )
        statuses = self._installer.list_plugins()
        is_busy = is_busy or any(status.progress is not None for status in statuses)
        active_profile, narration = repository.profiles.get_active_profile(), None
        if active_profile.read_aloud and self._plugins.has_hook("speak"):
            narration = request_home_narration(
                self._plugins, catalog, has_continue=bool(unfinished)
            )
            stories = service.list_prefetched_first_pages(active_profile.to_setup())
            self._plugins.prefetch_first_page_speech(stories)
            is_busy = is_busy or narration.is_pending or len(stories) < len(catalog.kits)
        plugin_errors = [status.error for status in statuses] + self._plugins.list_errors()
        html = self._renderer.render(
            "home",
            catalog,
            catalogs=services.catalogs,
            resolve_language=services.resolve_language,
            scheduler=scheduler,
            upgrade=self._upgrade,
            last_unfinished=unfinished[0] if unfinished else None,
            unfinished_by_profile=list_last_per_profile(unfinished, profiles),
            profiles=profiles,
            active_profile=active_profile,
            default_profile=repository.profiles.get_profile(DEFAULT_PROFILE_ID),
            story_count=len(summaries),
            library=select_library_page(summaries, request.library),
            library_filter=request.library,
            removed_id=removed_id,
            trash=repository.list_trash(),
            save_errors=repository.list_errors(),
            saves_directory=repository.directory,
            bundled_plugins=[status for status in statuses if status.download_bytes is not None],
            plugin_errors=list(dict.fromkeys(filter(None, plugin_errors))),
            can_speak=self._plugins.has_narrator,
            can_listen=bool(narration and narration.clips),
        )
        poll = {"action": "show_home", "library": asdict(request.library), "story_id": removed_id}
        return Response(
            html,
            "",
            dict(poll) if is_busy else None,
            narration=narration,
            frame=build_frame_text(catalog),
        )

    def install_plugin(self, services: ServiceRegistry, request: Request) -> Response:
        self._installer.start_install(request.name)
        return self.show_home(services, request)

    def download_model(self, services: ServiceRegistry, request: Request) -> Response:
        if self._upgrade:
            self._upgrade.start()
        return self.show_home(services, request)

    def prefetch_first_pages(self, services: ServiceRegistry, request: Request) -> Response:
        setup = services.repository.profiles.get_active_profile().to_setup()
        services.get_active_service().prefetch_first_pages(setup)
        return Response()

    def save_settings(self, services: ServiceRegistry, request: Request) -> Response:
        apply_settings(services, request.settings)
        self.prefetch_first_pages(services, request)
        return self.show_home(services, request)

    def rename_profile(self, services: ServiceRegistry, request: Request) -> Response:
        profiles = services.repository.profiles
        profiles.update_profile(
            replace(profiles.get_profile(request.profile_id), name=request.name)
        )
        return replace(self.show_home(services, request), resets_form=True)

    def remove_profile(self, services: ServiceRegistry, request: Request) -> Response:
        services.repository.profiles.remove_profile(request.profile_id)
        if request.library.profile_id == request.profile_id:
            request = replace(request, library=replace(request.library, profile_id=""))
        return replace(self.show_home(services, request), resets_form=True)

    def add_companion(self, services: ServiceRegistry, request: Request) -> Response:
        """Add `request.companion` to the profile in the form, replacing one of the same name."""
        if request.companion is None:
            raise InputError("bad-tap")
        profile = apply_settings(services, request.settings)
        services.repository.profiles.put_companion(profile.id, request.companion)
        return replace(self.show_home(services, request), resets_form=True)

    def remove_companion(self, services: ServiceRegistry, request: Request) -> Response:
        services.repository.profiles.remove_companion(request.profile_id, request.name)
        self.prefetch_first_pages(services, request)
        return self.show_home(services, request)

    def remove_story(self, services: ServiceRegistry, request: Request) -> Response:
        services.get_story_service(request.story_id).remove_story(request.story_id)
        return self.show_home(services, request)

    def restore_story(self, services: ServiceRegistry, request: Request) -> Response:
        services.repository.restore_story(request.story_id)
        return self.show_home(services, request)

    def empty_trash(self, services: ServiceRegistry, request: Request) -> Response:
        services.repository.empty_trash()
        return self.show_home(services, request)


def list_last_per_profile(
    summaries: list[StorySummary], profiles: list[Profile]
) -> list[tuple[Profile, StorySummary]]:
    """Pair each profile with its first summary. With one profile, Continue already covers it."""
    if len(profiles) < 2:
        return []
    return [
        (profile, matches[0])
        for profile in profiles
        if (matches := filter_summaries(summaries, profile_id=profile.id))
    ]


def select_library_page(summaries: list[StorySummary], criteria: LibraryFilter) -> LibraryPage:
    """Return the summaries that match `criteria`, unfinished stories first."""
    matches = filter_summaries(
        summaries,
        profile_id=criteria.profile_id or None,
        is_finished=criteria.status == "finished" if criteria.status else None,
        query=criteria.query,
    )
    is_filtered = criteria.profile_id or criteria.status or criteria.query
    limit = max(criteria.limit, MIN_FILTERED_LIMIT if is_filtered else 1)
    matches.sort(key=lambda summary: summary.is_finished)
    return LibraryPage(matches[:limit], len(matches))

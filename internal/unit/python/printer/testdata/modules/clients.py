import httpx
import requests


def with_requests(url):
    response = requests.get(url, timeout=1)
    response.raise_for_status()
    return response.json()


def with_httpx(url):
    return httpx.get(url).raise_for_status().text


async def with_async_httpx(url):
    async with httpx.AsyncClient() as client:
        return (await client.post(url)).json()
